// The window may fetch nothing, and starts workers only from its own files. The library of the grid expects both.
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vite'

const PARSER = 'virtual:xlsx-parser'
const WORKER_NAME = /new Blob\(\["URL\.revokeObjectURL\(import\.meta\.url\);", (\w+)\]/
const WORKER_URL = /\(self\.URL \|\| self\.webkitURL\)\.createObjectURL\(\w+\)/

export default function sheetViewer(): Plugin {
  return {
    name: 'sheet-viewer',
    enforce: 'pre',
    resolveId: (id) => (id === PARSER ? `\0${id}` : undefined),
    async load(id) {
      if (id !== `\0${PARSER}`) return undefined
      const wasm = await readFile(
        join(dirname(fileURLToPath(import.meta.resolve('@silurus/ooxml'))), 'xlsx_parser_bg.wasm'),
      )
      return `export default 'data:application/wasm;base64,${wasm.toString('base64')}'`
    },
    transform: {
      filter: { id: /@silurus\/ooxml\/dist\/xlsx-[\w-]+\.js$/, code: WORKER_NAME },
      handler(code) {
        const [declaration, text] =
          new RegExp(`^var ${WORKER_NAME.exec(code)![1]} = (".*?[^\\\\]"), \\w+ = typeof self`, 'm').exec(code) ?? []
        if (!declaration || !WORKER_URL.test(code))
          throw new Error('@silurus/ooxml starts its worker in another way now.')
        const file = this.emitFile({ type: 'asset', name: 'xlsx-worker.js', source: JSON.parse(text!) as string })
        return code
          .replace(text!, '""')
          .replace(WORKER_URL, `import.meta.ROLLUP_FILE_URL_${file}`)
          .replace('new URL("xlsx_parser_bg.wasm", import.meta.url).href', '""')
      },
    },
  }
}
