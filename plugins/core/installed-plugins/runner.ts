import {
  type Context,
  type Disposer,
  type ForeignPlugin,
  type InstalledPlugin,
  type JsonObject,
  messageOf,
  PLUGIN_LISTS,
  PLUGIN_SWITCHES,
  type PluginLogLine,
  type PluginPermissions,
} from '#sdk'
import { permissionKeys, splitPermissionKey } from '#sdk/shared'
import { missingOptions } from './collections.ts'
import type { CrashMarks } from './crash-marks.ts'
import { currentOf, hasCode, type PluginRecord, type PluginStore } from './plugin-store.ts'

/** A trusted plugin that never finishes starting must not keep Bridle from starting. */
const SETTLE_MS = 20_000

interface Started {
  /** What it was started with. When that changes, it is started again. */
  recipe: string
  /** It may have guards, which are missing while it restarts. */
  guards: boolean
  plugin?: ForeignPlugin
  refusal?: InstalledPlugin['status']
  unmark?: Disposer
}

export function grantsOf(record: PluginRecord): PluginPermissions {
  return permissionsFrom(permissionKeys(currentOf(record).permissions).filter((key) => !record.revoked.includes(key)))
}

/** Makes what runs match the records, whichever process wrote them. */
export class Runner {
  private readonly started = new Map<string, Started>()
  private readonly queues = new Map<string, Promise<void>>()
  /** Kept after a plugin is switched off, so that it can still be configured and its log read. */
  private readonly remains = new Map<string, { log: readonly PluginLogLine[]; configSchema?: JsonObject }>()
  private readonly services: Pick<Context, 'host' | 'foreignPlugins'>
  private stopped = false

  constructor(
    private readonly ctx: Context,
    private readonly pluginStore: PluginStore,
    private readonly marks: CrashMarks,
  ) {
    this.services = { host: ctx.host, foreignPlugins: ctx.foreignPlugins }
  }

  statusOf(record: PluginRecord): InstalledPlugin['status'] {
    const { id, enabled, config } = record
    if (!enabled) return { state: 'off' }
    if (this.services.host.flags.safeMode === true) return { state: 'off', detail: 'safe mode' }
    const current = currentOf(record)
    const missing = current.collection ? missingOptions(current.collection, config).join(', ') : ''
    if (missing) return { state: 'pending', detail: `Its hooks and servers wait for these options: ${missing}` }
    if (!hasCode(current)) return { state: 'active' }
    const started = this.started.get(id)
    return started?.plugin?.status ?? started?.refusal ?? { state: 'starting' }
  }

  logOf(id: string): readonly PluginLogLine[] {
    return (this.started.get(id)?.plugin ?? this.remains.get(id))?.log ?? []
  }

  configSchemaOf(id: string): JsonObject | undefined {
    const plugin = this.started.get(id)?.plugin
    if (plugin?.status.state === 'active') return plugin.configSchema
    return plugin?.configSchema ?? this.remains.get(id)?.configSchema
  }

  async syncAll(): Promise<void> {
    const ids = new Set([...this.pluginStore.all().map(({ id }) => id), ...this.started.keys()])
    await Promise.all([...ids].map((id) => this.sync(id)))
  }

  /** With `retry`, one that has failed is started again even though nothing about it changed. */
  async sync(id: string, retry = false): Promise<void> {
    const swap = (this.queues.get(id) ?? Promise.resolve())
      .then(() => this.swap(id, retry))
      .catch((error: unknown) => this.ctx.logger.error(error))
    this.queues.set(id, swap)
    await swap
    await settling(this.started.get(id)?.plugin)
  }

  async stop(): Promise<void> {
    this.stopped = true
    await Promise.all([...this.queues.keys()].map((id) => this.sync(id)))
  }

  private async swap(id: string, retry: boolean): Promise<void> {
    const record = this.stopped ? undefined : this.pluginStore.records.get(id)
    const wanted = record && hasCode(currentOf(record)) && this.statusOf(record).state !== 'off' ? record : undefined
    const recipe = wanted && JSON.stringify([currentOf(wanted), wanted.revoked, wanted.trusted, wanted.config])
    const old = this.started.get(id)
    const failed = wanted && this.statusOf(wanted).state === 'failed'
    if (old?.recipe === recipe && !(retry && failed)) return

    const reopen =
      wanted && old?.guards
        ? this.ctx.get('tools')?.guard(() => `The plugin ${id}, which checks calls, is restarting. Try again.`)
        : undefined
    try {
      if (old?.plugin) this.remains.set(id, { log: old.plugin.log, configSchema: this.configSchemaOf(id) })
      this.started.delete(id)
      old?.unmark?.()
      await old?.plugin?.unload()
      if (!record) this.remains.delete(id)
      if (wanted) this.started.set(id, await this.start(wanted, recipe!))
    } finally {
      if (reopen) void settling(this.started.get(id)?.plugin).then(reopen)
      if (!this.stopped) this.ctx.emit('installed-plugins/changed')
    }
  }

  private async start(record: PluginRecord, recipe: string): Promise<Started> {
    const { id, current, config } = record
    const { host, foreignPlugins } = this.services
    const grants = grantsOf(record)
    const trusted = record.trusted !== undefined
    const started: Started = { recipe, guards: trusted || grants['tools.intercept'] === true }
    try {
      if (host.plugins().some((row) => row.id === id))
        throw new Error(`A row of the profile is also called "${id}". Remove one of the two.`)
      const code = await this.pluginStore.codeOf(id, current)
      if (trusted && record.trusted !== code.hash)
        return { ...started, refusal: { state: 'needs-consent', detail: 'Its code is not the code that you trusted.' } }
      if (trusted) started.unmark = this.marks.mark(id)
      started.plugin = foreignPlugins.load({ id, code, grants, trusted, config })
      void started.plugin.settled.then(started.unmark)
    } catch (error) {
      started.unmark?.()
      started.refusal = { state: 'failed', detail: messageOf(error) }
    }
    return started
  }
}

async function settling(plugin: ForeignPlugin | undefined): Promise<void> {
  if (plugin?.status.state !== 'starting') return
  const late = Promise.withResolvers<void>()
  const timer = setTimeout(late.resolve, SETTLE_MS)
  await Promise.race([plugin.settled, late.promise])
  clearTimeout(timer)
}

export function permissionsFrom(keys: string[]): PluginPermissions {
  const parts = keys.map(splitPermissionKey)
  const permissions: PluginPermissions = {}
  for (const name of PLUGIN_SWITCHES) if (keys.includes(name)) permissions[name] = true
  for (const name of PLUGIN_LISTS) {
    const targets = parts.filter((part) => part.name === name).map(({ target }) => target)
    if (targets.length > 0) permissions[name] = targets
  }
  return permissions
}
