import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { buildTypes } from './src-main/plugin-host/build-types.ts'
import { buildPluginHost } from './src-main/plugin-host/build.ts'

const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const

// `dependencies` stay outside the bundles, because they carry binaries. Everything else is bundled.
export default defineConfig({
  main: {
    plugins: [
      { name: 'plugin-host', writeBundle: buildPluginHost },
      { name: 'sdk-types', writeBundle: buildTypes },
    ],
    build: {
      target: 'node18',
      rollupOptions: {
        input: { app: 'src-main/app/main.ts', kernel: 'src-main/kernel/utility.ts', cli: 'src-main/cli/main.ts' },
        output: commonJs,
      },
    },
  },
  preload: {
    build: { target: 'node18', rollupOptions: { input: { preload: 'src-preload/preload.ts' }, output: commonJs } },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    worker: { format: 'es' },
    build: {
      target: 'chrome114',
      minify: true,
      chunkSizeWarningLimit: 4500,
      rollupOptions: { input: 'src-renderer/index.html' },
    },
  },
})
