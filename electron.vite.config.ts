import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { indirectImports } from './src-main/kernel/build-imports.ts'
import { isEntryOf, shippedProfiles } from './src-main/kernel/build-profiles.ts'
import { bundledScripts } from './src-main/kernel/build-scripts.ts'
import { bundledSqlite } from './src-main/kernel/build-sqlite.ts'
import { ownSteps } from './src-main/kernel/build-steps.ts'
import { inlinedWasm } from './src-main/kernel/build-wasm.ts'
import { writeLicences } from './src-main/package/licences.ts'
import { buildTypes } from './src-main/plugin-host/build-types.ts'
import { buildPluginHost } from './src-main/plugin-host/build.ts'

const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const

/** Most schemas are used once or twice, which does not repay compiling them. Zod decides that as each one is made. */
const JITLESS = 'globalThis.__zod_globalConfig ??= { jitless: true };'

/** V8 keeps a source in two bytes a character if one character needs them. Names and lines stay, for stack traces. */
const ONE_BYTE = { compress: false, mangle: false, codegen: { asciiOnly: true, removeWhitespace: false } }

const isHeadlessEntry = isEntryOf('headless')
const groups = [
  // Electron's main process needs these, and none of the plugins.
  {
    name: 'basics',
    test: /sdk[\\/](errors|shared[\\/](labels|translator|or-undefined|window-policy))\.ts$|kernel[\\/](places|language|user-environment)\.ts$|birpc/,
    priority: 5,
  },
  // Each file costs a start about half a millisecond, and each use of another file's name is a call.
  { name: 'built-ins', test: (id: string) => isHeadlessEntry(id) || /kernel[\\/]boot\.ts$/.test(id), priority: 4 },
  { name: 'workbench', test: isEntryOf('app'), priority: 3 },
  { name: 'model-requests', test: /providers[\\/](request|local-window)\.ts$/, priority: 1 },
  { name: 'run', test: /src-main[\\/]cli[\\/]run\.ts$/ },
]

// `dependencies` stay outside the bundles, because they carry binaries. Everything else is bundled.
export default defineConfig({
  main: {
    plugins: [
      bundledScripts,
      bundledSqlite,
      inlinedWasm,
      indirectImports,
      shippedProfiles,
      ...ownSteps('forKernel'),
      { name: 'plugin-host', writeBundle: buildPluginHost },
      { name: 'sdk-types', writeBundle: buildTypes },
      { name: 'licences', writeBundle: writeLicences },
    ],
    build: {
      target: 'node18',
      externalizeDeps: { exclude: ['better-sqlite3'] },
      rollupOptions: {
        input: { app: 'src-main/app/main.ts', kernel: 'src-main/kernel/entry.ts', cli: 'src-main/cli/entry.ts' },
        output: {
          ...commonJs,
          intro: JITLESS,
          minify: ONE_BYTE,
          comments: { jsdoc: false },
          codeSplitting: { groups },
        },
      },
    },
  },
  preload: {
    build: { target: 'node18', rollupOptions: { input: { preload: 'src-preload/preload.ts' }, output: commonJs } },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react(), ...ownSteps('default')],
    worker: { format: 'es' },
    build: {
      target: 'chrome114',
      minify: true,
      chunkSizeWarningLimit: 4500,
      rollupOptions: {
        input: 'src-renderer/index.html',
        // Each request for a file is a round trip to the main process.
        output: { codeSplitting: { groups: [{ name: 'window', tags: ['$initial'] }] } },
      },
    },
  },
})
