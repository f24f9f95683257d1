import { build, type BuildOptions } from 'esbuild'
import type { Plugin } from 'vite'

const TARGETS: Record<string, BuildOptions> = {
  script: { target: 'chrome114', charset: 'utf8' },
  // An `import()` in an evaluated script brings down Electron's utility process, so each becomes a `require`.
  thread: {
    supported: { 'dynamic-import': false },
    target: 'node18',
    platform: 'node',
    minify: true,
    loader: { '.bcmap': 'base64', '.wasm': 'base64' },
    logLevel: 'error',
  },
}

/**
 * `import text from './page.ts?script'` gives a module and its imports as one script, for the page of a card. `?thread`
 * does the same for a worker thread.
 */
export const bundledScripts: Plugin = {
  name: 'bundled-scripts',
  enforce: 'pre',
  async load(id) {
    const [, file, kind] = /^(.+)\?(script|thread)$/.exec(id) ?? []
    if (!file || !kind) return undefined
    const { outputFiles } = await build({ entryPoints: [file], bundle: true, write: false, ...TARGETS[kind] })
    return `export default ${JSON.stringify(outputFiles![0]!.text)}`
  },
}
