// The write guard's runner is a program of its own, so it is built beside the app's bundles.
import { build } from 'esbuild'
import type { Plugin } from 'vite'
import { join } from '#sdk/node/paths'

export function forKernel(): Plugin {
  return {
    name: 'token-runner',
    async writeBundle() {
      await build({
        entryPoints: [join(import.meta.dirname, 'token-runner.ts')],
        outfile: 'out/host/token-runner.cjs',
        bundle: true,
        platform: 'node',
        target: 'node18',
        external: ['koffi'],
        logLevel: 'warning',
      })
    },
  }
}
