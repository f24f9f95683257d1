// A row whose name is a path stands for a foreign plugin. Whoever writes a patch could switch off the sandbox itself,
// so the plugin gets what it asks for.
import { dirname, isAbsolute, resolve } from 'node:path'
import { type Context, type ForeignPlugin, type JsonObject, messageOf, UsageError } from '#sdk'
import type { Row } from './profile.ts'

export function isPathRow({ name }: Row): boolean {
  return /^\.\.?[\\/]/.test(name) || isAbsolute(name)
}

/** The path is relative to the patch file that names it. */
export async function loadPathRow(ctx: Context, { id, name, config, origin }: Row): Promise<ForeignPlugin> {
  const foreignPlugins = ctx.get('foreignPlugins')
  if (!foreignPlugins) throw new UsageError(`${origin}: ${name} needs the row "foreign-plugins".`)
  const code = await foreignPlugins.compile(resolve(dirname(origin), name)).catch((error: unknown) => {
    throw new UsageError(`${origin}: ${messageOf(error)}`)
  })
  const plugin = foreignPlugins.load({ id, code, grants: code.permissions, config: config as JsonObject })
  await plugin.settled
  return plugin
}
