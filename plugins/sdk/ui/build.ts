import { readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vite'
import { join } from '../node/paths.ts'

const MERMAID_URL = 'virtual:mermaid-url'

/** One file for two uses: a worker calls `install`, and a card is given the default export as a script. */
async function mermaidModule(): Promise<string> {
  const script = await readFile(join(dirname(fileURLToPath(import.meta.resolve('mermaid'))), 'mermaid.min.js'), 'utf8')
  return `export function install() {\n${script}\n}\nexport default \`(\${install})()\`\n`
}

/** Ships the libraries that Markdown loads on first use. */
export default function markdownLibraries(): Plugin {
  return {
    name: 'markdown-libraries',
    enforce: 'pre',
    resolveId: (id) => (id === MERMAID_URL ? `\0${id}` : undefined),
    async load(id) {
      if (id !== `\0${MERMAID_URL}`) return undefined
      const file = this.emitFile({ type: 'asset', name: 'mermaid.js', source: await mermaidModule() })
      return `export default import.meta.ROLLUP_FILE_URL_${file}`
    },
    transform: {
      filter: { id: /katex\.min\.css$/ },
      // One format of each font is enough. The window's policy refuses a font that is inlined.
      handler: (css) => css.replaceAll(/,url\([^)]+\) format\("\w+"\)/g, '').replaceAll('.woff2)', '.woff2?no-inline)'),
    },
  }
}
