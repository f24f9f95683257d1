// The built-in renderer's files, which the kernel serves to its browser. Each is a module with its bytes, gzipped, in base64.
import { readFile } from 'node:fs/promises'
import { gzipSync } from 'node:zlib'
import { build, type Plugin as BuildStep } from 'esbuild'
import type { Plugin } from 'vite'
import { LABEL_MODULE, libraryFile, withWholeLabels } from '#sdk/node/office-library'
import { join } from '#sdk/node/paths'

const PREFIX = 'virtual:document-page/'

const wholeLabels: BuildStep = {
  name: 'whole-labels',
  setup: (step) =>
    step.onLoad({ filter: LABEL_MODULE }, async ({ path }) => ({
      contents: withWholeLabels(await readFile(path, 'utf8')),
    })),
}

async function bytesOf(name: string): Promise<Uint8Array> {
  if (name !== 'page.js') return libraryFile(name)
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'page.ts')],
    bundle: true,
    minify: true,
    write: false,
    plugins: [wholeLabels],
    format: 'esm',
    target: 'chrome114',
  })
  return outputFiles[0]!.contents
}

export function forKernel(): Plugin {
  return {
    name: 'document-page',
    enforce: 'pre',
    // Without its ending, no other step takes it for a script or for WebAssembly.
    resolveId: (id) => (id.startsWith(PREFIX) ? `\0${id}.packed` : undefined),
    async load(id) {
      if (!id.startsWith(`\0${PREFIX}`)) return undefined
      const bytes = await bytesOf(id.slice(PREFIX.length + 1, -'.packed'.length))
      return `export default '${gzipSync(bytes).toString('base64')}'`
    },
  }
}
