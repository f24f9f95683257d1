import { type Plugin, Visitor } from 'vite'

const HELPER = 'import.cjs'
const CALL = 'importFromChunk'

/** Code from the [cache](./code-cache.ts) cannot call `import()` itself, so it has a file that Node loads do that. */
export const indirectImports: Plugin = {
  name: 'indirect-imports',
  renderChunk(code) {
    if (!code.includes('import(')) return undefined
    const starts: number[] = []
    new Visitor({ ImportExpression: ({ start }) => void starts.push(start) }).visit(this.parse(code))
    if (starts.length === 0) return undefined
    const changed = starts
      .toSorted((a, b) => b - a)
      .reduce((text, start) => text.slice(0, start) + CALL + text.slice(start + 'import'.length), code)
    return { code: `${changed}\nfunction ${CALL}(name) { return require('./${HELPER}')(name) }\n`, map: null }
  },
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: HELPER, source: 'module.exports = (name) => import(name)\n' })
  },
}
