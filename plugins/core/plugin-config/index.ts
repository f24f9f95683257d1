import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { Context, JsonObject, NoInput } from '#sdk'
import { orUndefined } from '#sdk/shared'

export const name = 'plugin-config'
export const inject = ['host', 'settings', 'rpc']

/** A plugin's options: their JSON Schema, what applies without the user, and what the user set. */
export interface PluginOptions {
  id: string
  schema: JsonObject
  defaults: JsonObject
  overrides: JsonObject
}

declare module '#sdk/rpc' {
  interface RpcFeeds {
    'plugins.options'(input: NoInput): PluginOptions[]
  }
}

/** Lays `plugins.<row id>` of settings.yaml over each row's config. */
export function apply(ctx: Context): void {
  const { host } = ctx
  const applied = new Map<string, JsonObject>()

  const schema = z
    .record(z.string(), z.record(z.string(), z.json()).nullable())
    .default({})
    .superRefine((all, check) => {
      for (const { id, schema: Config, config } of host.configs()) {
        const issues = all[id] ? (Config.safeParse({ ...config, ...all[id] }).error?.issues ?? []) : []
        for (const { path, message } of issues) check.addIssue({ code: 'custom', path: [id, ...path], message })
      }
    })
  const setting = ctx.settings.define({ key: 'plugins', schema })

  /** A plugin restarts to take new options, so that waits until no turn is using it. */
  async function applyChanges(): Promise<void> {
    const agents = ctx.get('agents')?.list() ?? []
    if (agents.some(({ status }) => status === 'running')) return
    // The settings report their own faults, and the options stay as they were.
    const wanted = orUndefined(() => setting.get())
    if (!wanted) return
    for (const { id } of host.configs()) {
      const overrides = wanted[id] ?? {}
      if (isDeepStrictEqual(overrides, applied.get(id) ?? {})) continue
      applied.set(id, overrides)
      await host.configure(id, overrides)
    }
  }

  ctx.on('kernel/ready', applyChanges)
  ctx.on('settings/changed', () => void applyChanges().catch((error: unknown) => ctx.logger.error(error)))
  ctx.on('agent/status', applyChanges)

  function describe(): PluginOptions[] {
    return host.configs().map(({ id, schema: Config, config }) => ({
      id,
      schema: z.toJSONSchema(Config, { io: 'input', unrepresentable: 'any' }) as JsonObject,
      defaults: Config.parse(config) as JsonObject,
      overrides: setting.get()[id] ?? {},
    }))
  }

  ctx.rpc.state('plugins.options', z.strictObject({}), describe, 'settings/changed')
}
