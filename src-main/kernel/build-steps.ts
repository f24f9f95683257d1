import { globSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import type { Plugin } from 'vite'

const modules = globSync('plugins/*/*/build.ts').map((file) => import(pathToFileURL(file).href))

/** A plugin that needs more than bundling brings Vite plugins in its `build.ts`: `default` for the window, and `forKernel`. */
export function ownSteps(name: 'default' | 'forKernel'): Promise<Plugin | undefined>[] {
  return modules.map(async (module) => {
    const step = (await module)[name]
    return typeof step === 'function' ? step() : undefined
  })
}
