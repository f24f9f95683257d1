// The window may fetch nothing, and starts workers only from its own files. The library of the grid expects both.
import type { Plugin } from 'vite'
import { LABEL_MODULE, libraryFile, withWholeLabels } from '#sdk/node/office-library'

const PARSER = 'virtual:xlsx-parser'
const WORKBOOK_MODULE = /@silurus\/ooxml\/dist\/xlsx-[\w-]+\.js$/
const WORKER_SCRIPT = /(?<=^var \w+ = )"(?:[^"\\]|\\.)*"(?=, \w+ = typeof self)/m
const WORKER_URL = /\(self\.URL \|\| self\.webkitURL\)\.createObjectURL\(\w+\)/

export default function sheetViewer(): Plugin {
  return {
    name: 'sheet-viewer',
    enforce: 'pre',
    resolveId: (id) => (id === PARSER ? `\0${id}` : undefined),
    async load(id) {
      if (id !== `\0${PARSER}`) return undefined
      return `export default 'data:application/wasm;base64,${(await libraryFile('xlsx_parser_bg.wasm')).toString('base64')}'`
    },
    transform: {
      filter: { id: [WORKBOOK_MODULE, LABEL_MODULE] },
      handler(code, id) {
        if (LABEL_MODULE.test(id)) return withWholeLabels(code)
        const [script] = WORKER_SCRIPT.exec(code) ?? []
        if (!script || !WORKER_URL.test(code)) throw new Error('@silurus/ooxml starts its worker in another way now.')
        const file = this.emitFile({ type: 'asset', name: 'xlsx-worker.js', source: JSON.parse(script) as string })
        return code
          .replace(script, '""')
          .replace(WORKER_URL, `import.meta.ROLLUP_FILE_URL_${file}`)
          .replace('new URL("xlsx_parser_bg.wasm", import.meta.url).href', '""')
      },
    },
  }
}
