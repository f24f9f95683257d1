import { rm } from 'node:fs/promises'
import { z } from 'zod'
import { type Context, contributionsIn, type ForeignPlugins, withRow } from '#sdk'
import { join } from '#sdk/node/paths'
import { homeOf, LoadedPlugin, storeOf } from './loaded-plugin.ts'

export const name = 'foreign-plugins'
export const inject = ['host', 'storage', 'isolates']

export const Config = z
  .object({
    memoryMb: z.int().min(32).max(2000).default(128).meta({ title: 'Memory of a sandboxed plugin, in MB' }),
    spinSeconds: z.number().positive().default(5).meta({ title: 'Seconds that it may compute without a pause' }),
    hookSeconds: z.number().positive().default(30).meta({ title: 'Seconds that one of its hooks may take' }),
  })
  .meta({ title: 'Sandboxed plugins' })
export type Limits = z.infer<typeof Config>

/** Foreign plugins come after every row of the profile. */
const FIRST_INDEX = 10_000

export function apply(ctx: Context, limits: Limits): void {
  const { host, storage } = ctx
  const loaded = new Set<LoadedPlugin>()
  /** A plugin that is loaded again takes its old place among the listeners. */
  const order: string[] = []

  function builtInTools(): string[] {
    const tools = contributionsIn(ctx).filter(({ kind, plugin }) => kind === 'tool' && !order.includes(plugin))
    return tools.map((tool) => tool.name!)
  }

  ctx.provide('foreignPlugins', {
    compile: async (path) =>
      (await import('./compile.ts')).compile(path, join(host.resources, '../out/host/modules'), builtInTools()),

    load(spec) {
      if (!order.includes(spec.id)) order.push(spec.id)
      const row = withRow(ctx, { id: spec.id, index: FIRST_INDEX + order.indexOf(spec.id) })
      const plugin = new LoadedPlugin(row, spec, limits, () => loaded.delete(plugin))
      plugin.peers = loaded.add(plugin)
      return plugin
    },

    tryOut: async (code, agent, calls) => (await import('./trial.ts')).tryOut(ctx, limits, code, agent, calls),

    async forget(id) {
      const store = storeOf(storage, id)
      for (const key of store.keys()) store.delete(key)
      for (const ending of ['', '.tmp']) await rm(homeOf(host, id) + ending, { recursive: true, force: true })
    },
  } satisfies ForeignPlugins)

  const unloadAll = async (): Promise<void> => void (await Promise.all([...loaded].map((plugin) => plugin.unload())))
  ctx.on('kernel/stopping', unloadAll)
  ctx.effect(() => unloadAll)
}
