import { cpSync } from 'node:fs'
import type { Plugin } from 'vite'
import { join } from '#sdk/node/paths'

const PACKAGE = '@excalidraw/excalidraw/dist/prod'
const LEFT_OUT = '\0left-out-of-excalidraw'
/** Other languages, its own Mermaid, and the font subsetter, which needs a `fetch` that the window may not make. */
const UNUSED = /^\.\/locales\/(?!en-|zh-CN-)|^@excalidraw\/mermaid-to-excalidraw$|^\.\/subset-\w+\.chunk\.js$/
const FONT_CDN = /`https:\/\/esm\.sh\/.*?\/dist\/prod\/`/

/** Ships Excalidraw with its fonts, and without the parts that Bridle does not use. */
export default function buildExcalidraw(): Plugin {
  let fontsAreLocal = false
  return {
    name: 'excalidraw',
    enforce: 'pre',
    resolveId: {
      filter: { id: UNUSED },
      handler: (_, importer) => (importer?.includes(PACKAGE) ? LEFT_OUT : undefined),
    },
    load: { filter: { id: /left-out-of-excalidraw$/ }, handler: () => 'export default {}' },
    transform: {
      filter: { id: /@excalidraw\/excalidraw\/dist\/prod\/chunk-/, code: FONT_CDN },
      handler(code) {
        fontsAreLocal = true
        return code.replace(FONT_CDN, 'new URL("/excalidraw/", location.href).href')
      },
    },
    writeBundle({ dir }) {
      if (!fontsAreLocal && [...this.getModuleIds()].some((id) => id.includes(PACKAGE)))
        this.error('Excalidraw names its font CDN in a new way. Update FONT_CDN.')
      cpSync(join('node_modules', PACKAGE, 'fonts'), join(dir!, 'excalidraw/fonts'), { recursive: true })
    },
  }
}
