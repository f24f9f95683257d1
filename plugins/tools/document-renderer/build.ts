// The built-in renderer's files, which the kernel serves to its browser. Each is a module with its bytes, gzipped, in base64.
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import type { Plugin } from 'vite'

const PREFIX = 'virtual:document-page/'

async function bytesOf(name: string): Promise<Uint8Array> {
  if (name !== 'page.js') return readFile(join(dirname(fileURLToPath(import.meta.resolve('@silurus/ooxml'))), name))
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'built-in/page.ts')],
    bundle: true,
    minify: true,
    write: false,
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
