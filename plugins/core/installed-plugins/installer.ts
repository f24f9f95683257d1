import {
  BridleError,
  codeOf,
  type Context,
  DRAFTS_FOLDER,
  type JsonObject,
  messageOf,
  type PluginCode,
  type PluginConsent,
  type StagedPlugin,
  UsageError,
} from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { orUndefined } from '#sdk/shared'
import { refuseSecrets } from './collections.ts'
import type { EntryRequest } from './fetch-entry.ts'
import { type Candidate, idOf, offerOf } from './offer.ts'
import { currentOf, discard, hasCode, type KeptVersion, type Origin, type PluginStore } from './plugin-store.ts'
import type { Recognised } from './recognise.ts'
import { permissionsFrom } from './runner.ts'
import { reachesFurther } from './service-links.ts'

const FETCH_MINUTES = 5

function emptyCode({ name, version, description }: Recognised, root: string): PluginCode {
  const nothing = { script: '', sourceMap: '', hash: '', rows: [], permissions: {}, inferred: false, replaces: [] }
  return { name, version, description, root, ...nothing }
}

/** Fetches and compiles a plugin, and makes a version of it once the user has agreed. */
export class Installer {
  private readonly candidates = new WeakMap<StagedPlugin, Candidate & { kept?: KeptVersion }>()
  private readonly opened = new Set<string>()

  constructor(
    private readonly ctx: Context,
    private readonly pluginStore: PluginStore,
  ) {
    ctx.on('workspaces/opened', (root) => void this.opened.add(root))
    if (ctx.host.flags.unattended === true) this.opened.add(process.cwd())
  }

  async stage(source: string, cancel?: AbortSignal, cwd: string = process.cwd()): Promise<StagedPlugin> {
    const { ctx, pluginStore } = this
    const deadline = AbortSignal.timeout(FETCH_MINUTES * 60_000)
    const signal = AbortSignal.any(cancel ? [deadline, cancel] : [deadline])
    const { fetchSource } = await import('./fetch-source.ts')
    const scratch = await pluginStore.scratch()
    try {
      const earlier = ({ key }: Origin): string | undefined => {
        const record = pluginStore.all().find((each) => currentOf(each).origin.key === key)
        return record && pluginStore.sourceOf(record.id, record.current)
      }
      const request = { source, cwd, scratch, signal, earlier, env: ctx.host.env, subprocess: ctx.get('subprocess') }
      const drafts = join(ctx.host.home, DRAFTS_FOLDER)
      const fetched = await fetchSource({ ...request, drafts, listed: (text) => this.listed(text) })
      const { origin, folder, entry = folder, recognised } = fetched
      if (recognised) {
        signal.throwIfAborted()
        const { collection, marketplace } = recognised
        const id = (marketplace ? '@' : '') + idOf(recognised.name)
        const code = emptyCode(recognised, folder)
        return this.staged({ id, code, origin, folder, inWorkspace: false, collection, marketplace }, scratch)
      }
      if (isWithin(drafts, origin.source)) origin.local = false
      const code = await ctx.foreignPlugins.compile(entry).catch((error: unknown) => {
        // The user knows the files by their own names, not by those of the copy.
        throw new UsageError(messageOf(error).replaceAll(entry, origin.source), { cause: error })
      })
      signal.throwIfAborted()
      const id = idOf(code.name)
      if (id === 'host' || ctx.host.plugins().some((row) => row.id === id))
        throw new UsageError(`"${id}" is the name of a row of the profile. Give the plugin another name.`)
      return this.staged({ id, code, origin, folder, inWorkspace: this.inWorkspace(origin) }, scratch)
    } catch (error) {
      await discard(scratch)
      if (cancel?.aborted) throw new BridleError('CANCELLED', 'The install was cancelled.')
      const why = deadline.aborted ? `Fetching it took more than ${FETCH_MINUTES} minutes.` : messageOf(error)
      const message = `Cannot install ${source}. ${why}`.replaceAll(/(?<=https?:\/\/)[^/\s]*@/g, '')
      throw codeOf(error) === 'USAGE' ? new UsageError(message) : new BridleError('PLUGIN_FETCH', message)
    }
  }

  async stageKept(id: string, number: number): Promise<StagedPlugin> {
    const kept = this.pluginStore.require(id).versions.find((version) => version.number === number)
    if (!kept) throw new UsageError(`Version ${number} of ${id} is not kept.`)
    const code = await this.pluginStore.codeOf(id, number)
    const { origin, collection, marketplace } = kept
    const inWorkspace = this.inWorkspace(origin)
    return this.staged({ id, code, origin, folder: code.root, inWorkspace, kept, collection, marketplace })
  }

  /** Writes the version and its record. Without `enable`, a plugin that is off stays off. */
  async commit(
    staged: StagedPlugin,
    { trusted, reloadOnSave }: PluginConsent,
    enable: boolean,
    options?: JsonObject,
  ): Promise<void> {
    const { pluginStore } = this
    const candidate = this.candidates.get(staged)
    if (!candidate) throw new UsageError(`This copy of ${staged.id} was installed or discarded. Stage it again.`)
    const { id, code, origin, folder, kept, collection, marketplace } = candidate
    if (trusted && !hasCode(candidate)) throw new UsageError(`${id} has no code of its own to trust.`)
    if (collection && options) refuseSecrets(collection, options)
    if (code.replaces.length > 0 && !trusted)
      throw new UsageError(`${id} takes the place of ${code.replaces.join(', ')}, which only a trusted plugin can.`)
    const now = offerOf(candidate, pluginStore.all())
    if ((now.needsConsent && !staged.offer.needsConsent) || now.installed?.source !== staged.offer.installed?.source)
      throw new UsageError(`The installed ${id} changed in the meantime. Install this one again.`)
    if (reachesFurther(now.links, staged.offer.links))
      throw new UsageError(`A plugin that shares a service with ${id} changed in the meantime. Install this one again.`)
    this.candidates.delete(staged)

    const version = kept ?? { ...(await pluginStore.keep(id, folder, code, origin)), collection, marketplace }
    const old = pluginStore.records.get(id)
    pluginStore.records.set(id, {
      id,
      enabled: enable || (old?.enabled ?? true),
      reloadOnSave,
      revoked: old?.revoked ?? [],
      trusted: trusted ? code.hash : undefined,
      config: { ...old?.config, ...options },
      current: version.number,
      versions: [...(old?.versions ?? []), ...(kept ? [] : [version])],
    })
    await staged.discard()
  }

  /** Without a marketplace of that name, `NAME@WORD` is a package of npm and its tag. */
  private listed(source: string): EntryRequest | undefined {
    const { pluginStore } = this
    const [, name, place] = /^([^@/\\:]+)@([^@/\\:]+)$/.exec(source) ?? []
    if (!name || !place) return undefined
    const record = pluginStore.records.get(`@${orUndefined(() => idOf(place))}`)
    if (record && !record.enabled) throw new UsageError(`The marketplace ${record.id} is off. Enable it first.`)
    if (record) {
      const { id, current } = record
      const { origin, marketplace } = currentOf(record)
      return { name, marketplace: { id, root: pluginStore.sourceOf(id, current), origin, links: marketplace!.links } }
    }
    const origins = pluginStore.all().map((each) => currentOf(each).origin)
    if (origins.some((origin) => origin.source === source && origin.key.startsWith('marketplace:')))
      throw new UsageError(`The marketplace @${place} was removed. Add it again first.`)
    return undefined
  }

  private staged(candidate: Candidate & { kept?: KeptVersion }, scratch?: string): StagedPlugin {
    const { id, code } = candidate
    const offer = offerOf(candidate, this.pluginStore.all())
    const staged: StagedPlugin = {
      id,
      code,
      offer,
      more: permissionsFrom(offer.permissions.filter(({ state }) => state === 'new').map(({ key }) => key)),
      discard: async () => {
        this.candidates.delete(staged)
        if (scratch) await discard(scratch)
      },
    }
    this.candidates.set(staged, candidate)
    return staged
  }

  private inWorkspace({ local, source }: Origin): boolean {
    if (!local) return false
    const sessions = this.ctx.get('sessions')?.list() ?? []
    const roots = [...this.opened, ...sessions.map(({ cwd }) => cwd)]
    return roots.some((root) => isWithin(root, source) || isWithin(source, root))
  }
}
