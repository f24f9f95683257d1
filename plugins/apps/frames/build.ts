// The gate and the page's script run under a policy that names them by hash, so they are built into one file.
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import type { Plugin } from 'vite'
import { join } from '#sdk/node/paths'

async function bundle(entry: string, define: Record<string, string>): Promise<string> {
  const entryPoints = [join(import.meta.dirname, entry)]
  const { outputFiles } = await build({
    entryPoints,
    define,
    bundle: true,
    minify: true,
    write: false,
    target: 'chrome114',
  })
  return outputFiles[0]!.text.trim()
}

async function bundlePage(): Promise<string> {
  return bundle('page.ts', {
    BASE_STYLES: JSON.stringify(await readFile(join(import.meta.dirname, 'page.css'), 'utf8')),
  })
}

function hashOf(script: string): string {
  return `'sha256-${createHash('sha256').update(script).digest('base64')}'`
}

/** Their packages do not export these files, so they are found beside the entry. */
function library(name: string, file: string): Promise<string> {
  return readFile(join(dirname(fileURLToPath(import.meta.resolve(name))), file), 'utf8')
}

/** Modules whose default export is the text of a script, or of the design tokens. */
const SCRIPTS: Record<string, () => Promise<string>> = {
  'virtual:frame-script/page': () => bundlePage(),
  'virtual:frame-script/tokens': () => readFile(join(import.meta.dirname, '../../sdk/ui/tokens.css'), 'utf8'),
  'virtual:frame-script/chart': () => library('chart.js', 'chart.umd.min.js'),
  'virtual:frame-script/mermaid': () => library('mermaid', 'mermaid.min.js'),
}

/** The window already has Mermaid, for the chat's diagrams. */
const WINDOWS_MERMAID = `import url from 'virtual:mermaid-url'
export default (await import(/* @vite-ignore */ url)).default`

export function forKernel(): Plugin & { load(id: string): Promise<string | undefined> } {
  return {
    name: 'frame-pages',
    resolveId: (id) => (id in SCRIPTS ? `\0${id}` : undefined),
    load: async (id: string) =>
      id.slice(1) in SCRIPTS ? `export default ${JSON.stringify(await SCRIPTS[id.slice(1)]!())}` : undefined,
  }
}

export default function framePages(): Plugin {
  const scripts = forKernel()
  return {
    ...scripts,
    load: async (id) => (id === '\0virtual:frame-script/mermaid' ? WINDOWS_MERMAID : scripts.load(id)),
    async generateBundle() {
      const page = await bundlePage()
      const gate = await bundle('gate.ts', { PAGE_SCRIPT: JSON.stringify(page) })
      // The response's own policy holds too, and keeps `strict-dynamic` from fetching a script.
      const policy = `script-src ${hashOf(gate)} ${hashOf(page)} 'strict-dynamic' 'unsafe-eval' 'wasm-unsafe-eval'`
      const source = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Frame</title>
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="color-scheme" content="light dark">
<style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
<body><script>${gate}</script>`
      this.emitFile({ type: 'asset', fileName: 'frame.html', source })
    },
  }
}
