// The plugin host's files are plain scripts for three different engines, so they are built beside the app's bundles.
import { copyFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { build, type BuildOptions } from 'esbuild'

const SOURCE = 'src-main/plugin-host'
const OUT = 'out/host'

export async function buildPluginHost(): Promise<void> {
  const common: BuildOptions = {
    bundle: true,
    outdir: OUT,
    entryNames: '[name]',
    target: 'es2022',
    logLevel: 'warning',
  }
  await Promise.all([
    build({
      ...common,
      entryPoints: [`${SOURCE}/host.ts`, `${SOURCE}/thread.ts`],
      platform: 'node',
      outExtension: { '.js': '.cjs' },
      define: { 'import.meta.url': 'ownUrl' },
      banner: { js: "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename).href;" },
    }),
    build({ ...common, entryPoints: [`${SOURCE}/isolate/runtime.ts`, `${SOURCE}/isolate/web.ts`], minify: true }),
    build({ ...common, entryPoints: [`${SOURCE}/guest/guest.ts`], minifyWhitespace: true, minifySyntax: true }),
    build({ ...common, entryPoints: [`${SOURCE}/guest/node-guest.ts`], platform: 'node', format: 'iife' }),
    build({
      ...common,
      entryPoints: [`${SOURCE}/modules/*.ts`],
      outdir: `${OUT}/modules`,
      format: 'esm',
      minify: true,
      external: ['@deepseek-ai/cordis'],
    }),
  ])
  copyFileSync(
    createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm'),
    `${OUT}/quickjs.wasm`,
  )
}
