import { join } from 'node:path'
import {
  BridleError,
  codeOf,
  type Context,
  DRAFTS_FOLDER,
  messageOf,
  type PluginConsent,
  type StagedPlugin,
  UsageError,
} from '#sdk'
import { isWithin } from '#sdk/node'
import { type Candidate, idOf, offerOf } from './offer.ts'
import { currentOf, discard, type KeptVersion, type Origin, type PluginStore } from './plugin-store.ts'
import { permissionsFrom } from './runner.ts'

const FETCH_MINUTES = 5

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
      const { origin, folder, entry } = await fetchSource(request)
      if (isWithin(join(ctx.host.home, DRAFTS_FOLDER), origin.source)) origin.local = false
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
    const { origin } = kept
    return this.staged({ id, code, origin, folder: code.root, inWorkspace: this.inWorkspace(origin), kept })
  }

  /** Writes the version and its record. Without `enable`, a plugin that is off stays off. */
  async commit(staged: StagedPlugin, { trusted, reloadOnSave }: PluginConsent, enable: boolean): Promise<void> {
    const { pluginStore } = this
    const candidate = this.candidates.get(staged)
    if (!candidate) throw new UsageError(`This copy of ${staged.id} was installed or discarded. Stage it again.`)
    const { id, code, origin, folder, kept } = candidate
    if (code.replaces.length > 0 && !trusted)
      throw new UsageError(`${id} takes the place of ${code.replaces.join(', ')}, which only a trusted plugin can.`)
    const now = offerOf(candidate, pluginStore.records.get(id))
    if ((now.needsConsent && !staged.offer.needsConsent) || now.installed?.source !== staged.offer.installed?.source)
      throw new UsageError(`The installed ${id} changed in the meantime. Install this one again.`)
    this.candidates.delete(staged)

    const version = kept ?? (await pluginStore.keep(id, folder, code, origin))
    const old = pluginStore.records.get(id)
    pluginStore.records.set(id, {
      id,
      enabled: enable || (old?.enabled ?? true),
      reloadOnSave,
      revoked: old?.revoked ?? [],
      trusted: trusted ? code.hash : undefined,
      config: old?.config ?? {},
      current: version.number,
      versions: [...(old?.versions ?? []), ...(kept ? [] : [version])],
    })
    await staged.discard()
  }

  private staged(candidate: Candidate & { kept?: KeptVersion }, scratch?: string): StagedPlugin {
    const { id, code } = candidate
    const offer = offerOf(candidate, this.pluginStore.records.get(id))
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
