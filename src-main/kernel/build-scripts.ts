import { build } from 'esbuild'
import type { Plugin } from 'vite'

const SUFFIX = '?script'

/** `import text from './page.ts?script'` gives a module and its imports as one script, for the page of a card. */
export const bundledScripts: Plugin = {
  name: 'bundled-scripts',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(SUFFIX)) return undefined
    const entryPoints = [id.slice(0, -SUFFIX.length)]
    const options = { bundle: true, write: false, charset: 'utf8', target: 'chrome114' } as const
    const { outputFiles } = await build({ entryPoints, ...options })
    return `export default ${JSON.stringify(outputFiles[0]!.text)}`
  },
}
