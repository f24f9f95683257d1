import { z } from 'zod'
import {
  type Context,
  type InstalledPlugin,
  type MarketplaceEntry,
  type NoInput,
  type PluginChanges,
  type PluginConsent,
  type PluginLogLine,
  type PluginOffer,
  type SafeMode,
  type StagedPlugin,
  UsageError,
} from '#sdk'
import { type Waiting, WaitingRoom } from '#sdk/shared'
import { listFiles, readSourceFile } from './source-reader.ts'

interface ConsentRequest {
  offer: PluginOffer
  /** The session whose agent proposed it. */
  sessionId?: string
  /** Made up by the window that asked for it. */
  ticket?: string
  /** The user is here to trust it. */
  trust?: boolean
}
export type PendingConsent = Waiting<ConsentRequest>

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Resolves to the plugin's id once it has settled, or to nothing if the user refused. */
    'plugins.install'(input: { source: string; cwd?: string; ticket: string }): string | null
    'plugins.useVersion'(input: { id: string; version: number; trust?: boolean; ticket: string }): string | null
    'plugins.cancel'(input: { ticket: string }): void
    'plugins.answer'(input: { id: string; consent: PluginConsent | null }): boolean
    'plugins.change'(input: { id: string; changes: PluginChanges }): void
    'plugins.remove'(input: { id: string }): void
    'plugins.leaveSafeMode'(input: NoInput): void
    /** Of a plugin that waits for consent, or of a kept version. */
    'plugins.files'(input: { folder: string }): string[]
    'plugins.file'(input: { folder: string; path: string }): { text: string | null; cut: boolean }
  }
  interface RpcFeeds {
    'plugins.installed'(input: NoInput): { plugins: InstalledPlugin[]; safeMode?: SafeMode }
    'plugins.entries'(input: { id: string }): MarketplaceEntry[]
    'plugins.log'(input: { id: string }): readonly PluginLogLine[]
    'plugins.consents'(input: NoInput): PendingConsent[]
    /** Each plugin that has failed, or that stops while no turn is there to say so. */
    'plugins.stops'(input: NoInput): { plugin: string; reason: string }
  }
}

export const name = 'plugin-manager'
export const inject = ['installedPlugins', 'rpc']

const none = z.strictObject({})
const id = z.string().min(1)
const ticket = z.string().min(1)

export function apply(ctx: Context): void {
  const { installedPlugins: plugins, rpc } = ctx
  const room = new WaitingRoom<ConsentRequest, PluginConsent | null>()
  const installs = new Map<string, AbortController>()
  ctx.effect(() => () => {
    room.clear()
    for (const install of installs.values()) install.abort()
  })

  async function install(
    request: { ticket: string; trust?: boolean },
    stage: (signal: AbortSignal) => Promise<StagedPlugin>,
  ): Promise<string | null> {
    const controller = new AbortController()
    installs.set(request.ticket, controller)
    let staged: StagedPlugin | undefined
    try {
      staged = await stage(controller.signal)
      const { offer } = staged
      const consent =
        offer.needsConsent || request.trust
          ? await room.ask({ ...request, offer }, controller.signal)
          : { trusted: false, reloadOnSave: offer.reloadOnSave }
      return consent ? (await plugins.install(staged, consent)).id : null
    } catch (error) {
      if (controller.signal.aborted) return null
      throw error
    } finally {
      installs.delete(request.ticket)
      await staged?.discard()
    }
  }

  ctx.on('installed-plugins/consent', async ({ signal, ...request }) => (await room.ask(request, signal)) ?? undefined)

  rpc.method(
    'plugins.install',
    z.object({ source: z.string().max(4096), cwd: z.string().optional(), ticket }),
    ({ source, cwd, ...request }) => install(request, (signal) => plugins.stage(source, signal, cwd)),
  )
  rpc.method(
    'plugins.useVersion',
    z.object({ id, version: z.int(), trust: z.boolean().optional(), ticket }),
    ({ id: plugin, version, ...request }) => install(request, () => plugins.stageKept(plugin, version)),
  )
  rpc.method('plugins.cancel', z.object({ ticket }), (input) => installs.get(input.ticket)?.abort())
  const consent = z.object({ trusted: z.boolean(), reloadOnSave: z.boolean() }).nullable()
  rpc.method('plugins.answer', z.object({ id, consent }), (input) => room.answer(input.id, input.consent))
  const changes = z
    .strictObject({
      enabled: z.boolean(),
      reloadOnSave: z.boolean(),
      config: z.record(z.string(), z.json()),
      revoked: z.array(z.string()),
      trusted: z.literal(false),
    })
    .partial()
  rpc.method('plugins.change', z.object({ id, changes }), (input) => plugins.change(input.id, input.changes))
  rpc.method('plugins.remove', z.object({ id }), (input) => plugins.remove(input.id))
  rpc.method('plugins.leaveSafeMode', none, () => plugins.leaveSafeMode())

  function known(folder: string): string {
    const copies = [...room.list().map(({ offer }) => offer), ...plugins.list().flatMap(({ versions }) => versions)]
    if (!copies.some((copy) => copy.folder === folder)) throw new UsageError(`${folder} is not the copy of a plugin.`)
    return folder
  }
  rpc.method('plugins.files', z.object({ folder: z.string() }), ({ folder }) => listFiles(known(folder)))
  rpc.method('plugins.file', z.object({ folder: z.string(), path: z.string() }), ({ folder, path }) =>
    readSourceFile(known(folder), path),
  )

  rpc.state(
    'plugins.installed',
    none,
    () => ({ plugins: plugins.list(), safeMode: plugins.safeMode() }),
    'installed-plugins/changed',
  )
  rpc.state('plugins.entries', z.object({ id }), (input) => plugins.entries(input.id), 'installed-plugins/changed')
  rpc.state('plugins.log', z.object({ id }), (input) => plugins.logOf(input.id), 'installed-plugins/changed')
  rpc.state('plugins.consents', none, () => room.list(), room.subscribe)
  rpc.feed('plugins.stops', none, (_input, sink) => {
    let before = new Map<string, string>()
    function look(): void {
      const agents = ctx.get('agents')?.list() ?? []
      const inTurn = agents.some(({ status }) => status === 'running')
      const now = plugins.list()
      for (const { id: plugin, status } of now) {
        const told = before.get(plugin) === 'failed' || (inTurn && before.get(plugin) === 'active')
        if (status.state === 'failed' && !told) sink.push({ plugin, reason: status.detail })
      }
      before = new Map(now.map((plugin) => [plugin.id, plugin.status.state]))
    }
    look()
    return ctx.on('installed-plugins/changed', look)
  })
}
