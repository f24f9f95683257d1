import { type Context, type Fiber, type Plugin, ValidationError } from '@deepseek-ai/cordis'
import type { z } from 'zod'
import {
  BridleError,
  type ForeignPlugin,
  type Host,
  type JsonObject,
  messageOf,
  type PluginStatus,
  UsageError,
  withRow,
} from '#sdk'
import { providedServices, rivalryIn, withoutStacks } from '#sdk/shared'
import { importBuiltIn } from './built-ins.ts'
import { isPathRow, loadPathRow } from './path-rows.ts'
import { PINNED_ROWS, type Row } from './profile.ts'

/** A plugin that took the place of one of these would pull itself down. */
const LOADERS = ['database', 'storage', 'rpc', 'settings', 'isolates', 'foreign-plugins', 'installed-plugins']

interface Mounted {
  row: Row
  mount?(): Fiber
  fiber?: Fiber
  foreign?: ForeignPlugin
  error?: unknown
  /** A trusted plugin has taken its place. */
  aside?: boolean
}

/** The profile's rows, as they run. */
export class MountedRows {
  private readonly all: Mounted[]
  private stopping = false

  constructor(
    private readonly ctx: Context,
    rows: Row[],
  ) {
    this.all = rows.map((row) => ({ row }))
  }

  async mountBuiltIns(): Promise<void> {
    const modules = await Promise.allSettled(this.all.map(({ row }) => importBuiltIn(row.name)))
    const waiting = new Map<Mounted, Plugin.Object>()
    for (const [index, entry] of this.all.entries()) {
      const module = modules[index]!
      if (module.status === 'rejected') entry.error = module.reason
      else if (module.value) waiting.set(entry, module.value)
      else if (!isPathRow(entry.row))
        throw new UsageError(`${entry.row.origin}: there is no plugin named "${entry.row.name}".`)
    }
    await withoutStacks(async () => {
      // Cordis goes through every mounted plugin for each new service, so those that would only wait come later.
      while (waiting.size > 0) {
        const provided = new Set(providedServices(this.ctx).map(({ name }) => name))
        const ready = [...waiting].filter(([, { inject = [] }]) =>
          (inject as string[]).every((each) => provided.has(each)),
        )
        const mounting = (ready.length > 0 ? ready : [...waiting]).map(([entry, plugin]) => {
          waiting.delete(entry)
          return this.mount(entry, plugin).inertia
        })
        await Promise.all(mounting)
      }
      await this.settled()
    })
  }

  async loadPathRows(): Promise<void> {
    for (const entry of this.all) if (isPathRow(entry.row)) entry.foreign = await loadPathRow(this.ctx, entry.row)
  }

  async settled(): Promise<void> {
    do {
      for (const entry of this.all) await entry.fiber?.await().catch((error: unknown) => (entry.error = error))
    } while (this.all.some(({ fiber }) => fiber?.inertia))
  }

  statuses(): PluginStatus[] {
    return this.all.filter(({ aside }) => !aside).map((entry) => this.statusOf(entry))
  }

  configs(): ReturnType<Host['configs']> {
    return this.all.flatMap(({ row: { id, config = {} }, fiber }) => {
      const schema = fiber?.runtime?.Config as z.ZodType | undefined
      return schema ? [{ id, schema, config: config as JsonObject }] : []
    })
  }

  async configure(id: string, overrides: JsonObject): Promise<void> {
    const entry = this.all.find(({ row }) => row.id === id)
    entry?.fiber?.update({ ...entry.row.config, ...overrides })
    await this.settled()
  }

  async setAside(ids: string[]): Promise<() => Promise<void>> {
    const fixed = ids.find((id) => [...PINNED_ROWS, ...LOADERS].includes(id))
    if (fixed) throw new BridleError('ROW_PINNED', `No plugin can replace the row "${fixed}".`)
    const entries = this.all.filter(({ row, fiber }) => fiber && ids.includes(row.id))
    if (entries.length === 0) return async () => {}

    // Whatever depends on them restarts, the loop included.
    const agents = this.ctx.get('agents')?.list() ?? []
    await Promise.all(agents.map((agent) => agent.whenIdle()))
    for (const entry of entries) {
      await entry.fiber?.dispose()
      Object.assign(entry, { fiber: undefined, aside: true })
    }
    return async () => {
      if (this.stopping) return
      for (const entry of entries) Object.assign(entry, { fiber: entry.mount?.(), aside: false })
      await this.settled()
    }
  }

  /** A mistake in the profile stops the boot. A plugin's own failure does so only if the loop cannot run without it. */
  check(): void {
    for (const { row, error } of this.all) {
      const rivalry = rivalryIn(messageOf(error))
      if (rivalry)
        throw new UsageError(
          `Both "${rivalry.first}" and "${row.id}" provide ${rivalry.service}. Disable one of the two rows.`,
        )
      if (error instanceof ValidationError) throw new UsageError(`${row.origin}: ${row.id}: ${error.message}`)
    }
    if (this.ctx.get('agents')) return

    const failed = this.statuses().filter(({ state }) => state === 'failed')
    if (failed.length > 0) {
      const causes = failed.map(({ id, detail }) => `  ${id}: ${detail}`)
      throw new BridleError('BOOT_FAILED', ['The agent loop cannot start.', ...causes].join('\n'))
    }
    const missing = this.unprovided('agents').join(', ')
    throw new UsageError(`The agent loop cannot start. No row provides ${missing}. Enable a row that does.`)
  }

  async stop(): Promise<void> {
    this.stopping = true
    // Running turns end first, and then foreign plugins, while everything that they work through is still there.
    const agents = this.ctx.get('agents')?.list() ?? []
    for (const agent of agents) agent.cancel({ kind: 'disposed' })
    await Promise.all(agents.map((agent) => agent.whenIdle()))
    await this.ctx.parallel('kernel/stopping')
    for (const { fiber } of this.all.toReversed()) await fiber?.dispose()
  }

  private mount(entry: Mounted, { inject, Config, apply }: Plugin.Object): Fiber {
    const { id, config = {} } = entry.row
    const index = this.all.indexOf(entry)
    // Cordis keys a plugin by its function, so each row gets one of its own and with it its own name.
    const plugin = { name: id, inject, Config, apply: (...args: Parameters<typeof apply>) => apply(...args) }
    entry.mount = () => withRow(this.ctx, { id, index }).plugin(plugin, config)
    return (entry.fiber = entry.mount())
  }

  /** The services at the root of a wait. A row is named after the service that it provides. */
  private unprovided(service: string): string[] {
    const needed = new Set([service])
    const roots: string[] = []
    for (const each of needed) {
      const provider = this.all.find(({ row }) => row.id.replaceAll('-', '') === each.toLowerCase())
      const awaited = provider?.fiber ? this.awaitedBy(provider.fiber) : []
      if (awaited.length === 0) roots.push(each)
      for (const next of awaited) needed.add(next)
    }
    return roots
  }

  private awaitedBy({ inject }: Fiber): string[] {
    return Object.keys(inject).filter((service) => !this.ctx.get(service))
  }

  private statusOf({ row: { id, name }, fiber, foreign, error }: Mounted): PluginStatus {
    if (foreign) return { id, name, ...foreign.status } as PluginStatus
    if (error || !fiber) return { id, name, state: 'failed', detail: messageOf(error) }
    const missing = this.awaitedBy(fiber)
    if (missing.length > 0) return { id, name, state: 'pending', detail: `waits for ${missing.join(', ')}` }
    return { id, name, state: 'active' }
  }
}
