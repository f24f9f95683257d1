import type { Plugin } from '@deepseek-ai/cordis'

const kernelHalves = import.meta.glob<Plugin.Object>(['../../plugins/*/*/index.ts', '!../../plugins/sdk/**'])
const clientHalves = Object.keys(import.meta.glob('../../plugins/*/*/{ui.tsx,cli.ts}'))

const CLIENT_ONLY: Plugin.Object = { apply() {} }

/** The kernel half of a built-in plugin such as `core/sessions`, or nothing if there is no such plugin. */
export async function importBuiltIn(name: string): Promise<Plugin.Object | undefined> {
  const load = kernelHalves[`../../plugins/${name}/index.ts`]
  if (load) return load()
  return clientHalves.some((path) => path.startsWith(`../../plugins/${name}/`)) ? CLIENT_ONLY : undefined
}
