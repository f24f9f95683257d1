import { join } from 'node:path'
import { type Context, type InstalledPlugin, type InstalledPlugins, UsageError } from '#sdk'
import { permissionKeys } from '#sdk/shared'
import { CrashMarks } from './crash-marks.ts'
import { Installer } from './installer.ts'
import { idOf } from './offer.ts'
import { grantsOf, Runner } from './runner.ts'
import { Saves } from './saves.ts'
import { currentOf, type PluginRecord, PluginStore } from './plugin-store.ts'

export const name = 'installed-plugins'
// A trusted plugin that replaces a seam restarts whatever injects that seam, so these are only services that none can.
export const inject = ['host', 'database', 'storage', 'foreignPlugins']

/** The kernels that are past `kernel/extend`, for when this plugin is itself restarted. */
const booted = new WeakSet<object>()

export function apply(ctx: Context): void {
  const { host, storage, foreignPlugins } = ctx
  const pluginStore = new PluginStore(join(host.home, 'plugins'), storage.open('installed-plugins'))
  const marks = new CrashMarks(storage.open('plugins-loading'), ctx.database)
  const runner = new Runner(ctx, pluginStore, marks)
  const installer = new Installer(ctx, pluginStore)
  const saves = new Saves(pluginStore, installer, (id) => settle(id).catch((error: unknown) => ctx.logger.error(error)))
  const announce = (): void => ctx.emit('installed-plugins/changed')
  ctx.effect(() => async () => void (await Promise.all([saves.stop(), runner.stop()])))

  const culprits = marks.takeCulprits()
  for (const record of pluginStore.all()) {
    if (culprits.includes(record.id)) pluginStore.records.set(record.id, { ...record, enabled: false })
  }
  if (culprits.length > 0) host.flags.safeMode = true

  /** A command that ends in a moment keeps the plugins that it began with. */
  const resident = host.flags.unattended !== true

  function followRecords(): void {
    if (resident) saves.follow(host.flags.safeMode === true ? [] : pluginStore.all())
    announce()
  }

  async function settle(id: string): Promise<void> {
    followRecords()
    await runner.sync(id, true)
    await pluginStore.prune(id)
    announce()
  }

  function settleAll(): Promise<void> {
    followRecords()
    return runner.syncAll()
  }

  function describe(record: PluginRecord): InstalledPlugin {
    const { id, enabled, config, trusted } = record
    const { version, description, origin, permissions, replaces } = currentOf(record)
    const grants = grantsOf(record)
    const sandboxed = grants.node ? 'node' : 'isolate'
    return {
      id,
      version,
      description,
      source: origin.source,
      place: trusted ? 'kernel' : sandboxed,
      enabled,
      grants,
      revoked: permissionKeys(permissions).filter((key) => record.revoked.includes(key)),
      replaces,
      status: runner.statusOf(record),
      reloadOnSave: origin.local ? record.reloadOnSave : undefined,
      heldSave: saves.held.get(id),
      config,
      configSchema: runner.configSchemaOf(id),
      versions: record.versions.map(({ number, version, installedAt }) => ({
        number,
        version,
        installedAt,
        folder: pluginStore.sourceOf(id, number),
        current: number === record.current,
      })),
    }
  }

  const service: InstalledPlugins = {
    list: () => pluginStore.all().map(describe),
    logOf: (id) => runner.logOf(id),
    stage: (source, signal, cwd) => installer.stage(source, signal, cwd),
    stageKept: (id, version) => installer.stageKept(id, version),
    async propose(staged, { agent, signal }) {
      // The agent wrote this source, so it gets no trust here, and its later edits must not run unasked.
      const offer = { ...staged.offer, reloadOnSave: false, inWorkspace: staged.offer.local }
      const request = { offer, sessionId: agent.id, signal }
      const consent = await ctx.waterfall('installed-plugins/consent', request, () => undefined)
      return consent && !signal.aborted ? service.install(staged, { trusted: false, reloadOnSave: false }) : undefined
    },
    async install(staged, consent) {
      await installer.commit(staged, consent, true)
      saves.held.delete(staged.id)
      await settle(staged.id)
      return describe(pluginStore.require(staged.id))
    },
    async change(id, { trusted, ...changes }) {
      if (changes.config)
        (await import('./option-bounds.ts')).checkBounds(
          runner.configSchemaOf(id),
          changes.config,
          pluginStore.require(id).config,
        )
      const record = pluginStore.require(id)
      const wasActive = runner.statusOf(record).state === 'active'
      const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined))
      pluginStore.records.set(id, { ...record, ...given, trusted: trusted === false ? undefined : record.trusted })
      await settle(id)

      // Only the plugin itself can say whether it takes its options.
      const changed = pluginStore.records.get(id)
      const status = changed && runner.statusOf(changed)
      if (!changes.config || !wasActive || !changed || status?.state !== 'failed') return
      pluginStore.records.set(id, { ...changed, config: record.config })
      await settle(id)
      throw new UsageError(`The plugin does not start with this value, so it was not saved. ${status.detail ?? ''}`)
    },
    async remove(pluginName) {
      const { id } = pluginStore.require(idOf(pluginName))
      pluginStore.records.delete(id)
      await settle(id)
      await foreignPlugins.forget(id)
      await pluginStore.removeFiles(id)
    },
    safeMode: () => (host.flags.safeMode === true ? { after: culprits.join(', ') || undefined } : undefined),
    leaveSafeMode() {
      host.flags.safeMode = false
      return settleAll()
    },
  }
  ctx.provide('installedPlugins', service)

  ctx.on('foreign-plugin/changed', announce)
  ctx.on('kernel/extend', () => {
    booted.add(host.flags)
    return settleAll()
  })
  if (booted.has(host.flags)) void settleAll()
  if (resident) ctx.on('database/changed', () => void (booted.has(host.flags) && settleAll()))
}
