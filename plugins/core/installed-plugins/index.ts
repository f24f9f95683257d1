import { mkdirSync } from 'node:fs'
import { type Collection, type Context, type InstalledPlugin, type InstalledPlugins, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { permissionKeys } from '#sdk/shared'
import { collectionOf, optionSchemaOf, refuseSecrets } from './collections.ts'
import { CrashMarks } from './crash-marks.ts'
import { Installer } from './installer.ts'
import { idOf } from './offer.ts'
import { grantsOf, Runner } from './runner.ts'
import { Saves } from './saves.ts'
import { currentOf, hasCode, type PluginRecord, PluginStore } from './plugin-store.ts'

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

  function listCollections(): Collection[] {
    if (host.flags.safeMode === true) return []
    return pluginStore.all().flatMap((record) => {
      const { id, enabled, current, config } = record
      const { collection } = currentOf(record)
      const place = {
        id,
        root: pluginStore.sourceOf(id, current),
        data: join(host.home, 'plugin-homes', encodeURIComponent(id)),
      }
      return enabled && collection ? collectionOf(collection, config, place) : []
    })
  }
  ctx.provide('collections', { list: listCollections })

  let announced = '[]'
  function followCollections(): void {
    const collections = listCollections()
    if (announced === JSON.stringify(collections)) return
    announced = JSON.stringify(collections)
    for (const { data } of collections) mkdirSync(data, { recursive: true })
    ctx.emit('setup/changed')
  }

  /** A marketplace goes by its name alone too, where no plugin has that. */
  function named(pluginName: string): PluginRecord {
    const id = idOf(pluginName)
    const ids = /^@[^/]*$/.test(pluginName) ? [`@${id}`] : [id, `@${id}`]
    return pluginStore.require(ids.find((each) => pluginStore.records.get(each)) ?? ids[0]!)
  }

  function followRecords(): void {
    followCollections()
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
    const { version, description, origin, permissions, replaces, collection, marketplace } = currentOf(record)
    const grants = grantsOf(record)
    const sandboxed = grants.node ? 'node' : 'isolate'
    return {
      id,
      version,
      description,
      source: origin.source,
      place: hasCode(currentOf(record)) ? (trusted ? 'kernel' : sandboxed) : 'files',
      collection: collection?.facts,
      marketplace,
      enabled,
      grants,
      revoked: permissionKeys(permissions).filter((key) => record.revoked.includes(key)),
      replaces,
      status: runner.statusOf(record),
      reloadOnSave: origin.local ? record.reloadOnSave : undefined,
      heldSave: saves.held.get(id),
      config,
      configSchema: collection ? optionSchemaOf(collection) : runner.configSchemaOf(id),
      versions: record.versions.map(({ number, version, installedAt }) => ({
        number,
        version,
        installedAt,
        folder: pluginStore.sourceOf(id, number),
        current: number === record.current,
      })),
    }
  }

  /** An update of `NAME@MARKETPLACE` would otherwise bring what is installed already. */
  async function refreshMarketplaceOf(source: string, signal?: AbortSignal): Promise<void> {
    const isUpdate = pluginStore.all().some((record) => currentOf(record).origin.source === source)
    const record = isUpdate ? pluginStore.records.get(/@[^@]+$/.exec(source)?.[0] ?? '') : undefined
    if (!record?.enabled) return
    const staged = await installer.stage(currentOf(record).origin.source, signal)
    try {
      if (staged.offer.needsConsent) throw new UsageError(`${record.id} is no longer at its source. Add it again.`)
      await service.install(staged, { trusted: false, reloadOnSave: false })
    } finally {
      await staged.discard()
    }
  }

  const service: InstalledPlugins = {
    list: () => pluginStore.all().map(describe),
    get: (pluginName) => describe(named(pluginName)),
    async entries(only) {
      const { listEntries, readMarketplace } = await import('./marketplace.ts')
      const all = pluginStore.all()
      const installed = new Map(all.map((record) => [currentOf(record).origin.source, record.id]))
      const wanted = all.filter(
        (record) => currentOf(record).marketplace && (only ? record.id === only : record.enabled),
      )
      const lists = await Promise.all(
        wanted.map(async ({ id, current }) => {
          const marketplace = await readMarketplace(pluginStore.sourceOf(id, current))
          if (!marketplace) throw new UsageError(`The copy of ${id} is missing. Update it.`)
          return listEntries(marketplace, id)
        }),
      )
      return lists.flat().map((entry) => ({ ...entry, installed: installed.get(entry.source) }))
    },
    logOf: (id) => runner.logOf(id),
    async stage(source, signal, cwd) {
      await refreshMarketplaceOf(source, signal)
      return installer.stage(source, signal, cwd)
    },
    stageKept: (id, version) => installer.stageKept(id, version),
    async propose(staged, { agent, signal }) {
      // The agent wrote this source, so it gets no trust here, and its later edits must not run unasked.
      const offer = { ...staged.offer, reloadOnSave: false, inWorkspace: staged.offer.local }
      const request = { offer, sessionId: agent.id, signal }
      const consent = await ctx.waterfall('installed-plugins/consent', request, () => undefined)
      return consent && !signal.aborted ? service.install(staged, { trusted: false, reloadOnSave: false }) : undefined
    },
    async install(staged, consent, options) {
      await installer.commit(staged, consent, true, options)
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
      const { collection } = currentOf(record)
      if (collection && changes.config) refuseSecrets(collection, changes.config)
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
      const { id } = named(pluginName)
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
