import { globSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import type { Plugin } from 'vite'

/** A plugin that needs more than bundling brings Vite plugins in its `build.ts`: `default` for the window, and `forKernel`. */
export function ownSteps(name: 'default' | 'forKernel'): Promise<Plugin | undefined>[] {
  return globSync('plugins/*/*/build.ts').map(async (file) => (await import(pathToFileURL(file).href))[name]?.())
}
