import { mkdtempSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { ForeignPlugin, ForeignPluginSpec, PluginPlace } from '#sdk'
import type { TestKernel } from './kernel.ts'
import { ROOT, writeFiles } from './scene.ts'

export function example(name: string): string {
  return join(ROOT, 'resources/examples', name)
}

/** A folder beside the scene's workspace. A string is its index.ts. */
export function pluginFolder(
  { cwd }: Pick<TestKernel, 'cwd'>,
  files: string | Record<string, string | Uint8Array>,
): string {
  const folder = mkdtempSync(join(dirname(cwd), 'plugin-'))
  writeFiles(folder, typeof files === 'string' ? { 'index.ts': files } : files)
  return folder
}

export interface LoadOptions extends Partial<Pick<ForeignPluginSpec, 'id' | 'grants' | 'config'>> {
  place?: PluginPlace
}

/** Loads the plugin at a path, by default with what it asks for, and waits until it has settled. */
export async function loadPlugin(
  { ctx }: TestKernel,
  path: string,
  { id = 'guest', place, grants, config }: LoadOptions = {},
): Promise<ForeignPlugin> {
  const code = await ctx.foreignPlugins.compile(path)
  const given = { ...(grants ?? code.permissions), ...(place === 'node' && { node: true as const }) }
  const plugin = ctx.foreignPlugins.load({ id, code, config, grants: given, trusted: place === 'kernel' })
  await plugin.settled
  return plugin
}

/** The files of a package called dsh-sample, as its repository has them: `main` names a file that was never built. */
export function dshPackage(
  files: string | Record<string, string | Uint8Array>,
  manifest: object = {},
): Record<string, string | Uint8Array> {
  return {
    'package.json': JSON.stringify({
      name: 'dsh-sample',
      version: '1.0.0',
      type: 'module',
      main: 'lib/index.js',
      dsh: { bundle: { patch: './cordis.patch.yml' } },
      ...manifest,
    }),
    'cordis.patch.yml': '- insert:\n    - id: sample\n      name: dsh-sample\n',
    ...(typeof files === 'string' ? { 'src/index.ts': files } : files),
  }
}
