// The servers of a kernel, kept in step with the settings and shared by its sessions.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Agent, BridleError, type CardKind, type Context, type Disposer, messageOf, type Store } from '#sdk'
import { lineageOf } from '#sdk/shared'
import { appCalls } from './apps.ts'
import type { Catalog } from './catalog.ts'
import type { Access, Consent, ServerRef } from './contract.ts'
import type { Written } from './editing.ts'
import { parseEntry } from './entry.ts'
import { digest } from './names.ts'
import { Offers, tryTo } from './offers.ts'
import { commandsOf } from './prompts.ts'
import { referencesIn } from './references.ts'
import { foundProjection } from './search.ts'
import { type Declared, Server } from './server.ts'
import { ofCollections, ofProject } from './sources.ts'

/** The scope of a session's own servers starts with this. Any other is a workspace's address. */
const LENT = 'session:'

export interface HubOptions {
  waitSeconds: number
  callSeconds: number
  maxListedTools: number
  /** The entries of the user's file or, with a root, of that workspace's own if it is trusted. */
  written(root?: string): Written
  /** By session, those that an editor has passed. */
  lent: Map<string, Written>
  changed(this: void): void
}

export class Hub {
  readonly answerApp: CardKind['call']
  private readonly offers: Offers
  private readonly scopes = new Map<string | undefined, Server[]>()
  /** What each workspace's `.mcp.json` had when it was last read, as far as it is trusted. */
  private readonly projects = new Map<string, Declared[]>()
  private readonly commands = new Map<Server, { catalog: Catalog; undo: Disposer[] }>()
  private readonly told = new WeakMap<Agent, Set<string>>()
  /** What the user let a workspace's servers reach. */
  private readonly consents: Store<Access>
  private readonly closing = new AbortController()

  constructor(
    private readonly ctx: Context,
    private readonly options: HubOptions,
  ) {
    const calling = { ctx, callMs: options.callSeconds * 1000 }
    this.offers = new Offers(calling, options.maxListedTools)
    this.consents = ctx.storage.open('mcp-access')
    const { signal } = this.closing
    this.answerApp = appCalls(calling, (agent) => this.ready(this.serversFor(agent), signal), this.offers, signal)
    ctx.sessionProjections.register(foundProjection)
    ctx.on('agent/disposed', ({ agent }) => this.offers.withdraw(agent))
    ctx.on('session/deleting', (id) => this.offers.withdrawCommands(id))
    ctx.on('settings/changed', () => this.refresh())
    ctx.on('setup/changed', async () => {
      await Promise.all([...this.projects.keys()].map((root) => this.readProject(root)))
      this.refresh()
    })
    ctx.systemPrompt.context({ name: 'mcp', order: 60, text: ({ agent }) => this.offers.instructionsFor(agent) })
    ctx.on('credentials/changed', (name) => {
      for (const server of this.scopes.get(undefined) ?? [])
        if (referencesIn(server.declared.entry).includes(name)) server.connect()
    })
    ctx.on('kernel/stopping', () => this.close())
    ctx.effect(() => () => this.close())
  }

  /** The user's servers and the workspace's, started if they were not. */
  serversAt(root?: string): Server[] {
    return [...this.reconcile(undefined), ...(root === undefined ? [] : this.reconcile(root))]
  }

  private serversFor(agent: Agent): Server[] {
    const { address, origin, root } = agent.workspace
    const lenders =
      this.options.lent.size > 0 ? lineageOf(this.ctx, agent.id).filter((id) => this.options.lent.has(id)) : []
    const all = [...this.serversAt(address), ...lenders.flatMap((id) => this.reconcile(LENT + id))]
    const servers = all.filter(
      (server) => server.declared.fault ?? all.find(({ name }) => name === server.name) === server,
    )
    if (!origin) for (const server of servers) server.serve(root)
    return servers
  }

  async readProject(root: string): Promise<void> {
    const { ctx, options } = this
    const found = await ofProject(ctx, ctx.workspaces.of(root), { ...options.written(), ...options.written(root) })
    this.projects.set(
      root,
      found.flatMap(({ declared }) => declared ?? []),
    )
  }

  find({ name, root }: ServerRef): Server {
    const server = this.reconcile(root).find((each) => each.name === name)
    if (server) return server
    throw new BridleError('NO_SERVER', `There is no MCP server "${name}" in the settings.`)
  }

  /** Waits for those that are connecting, each for a limited time from its start. */
  async ready(servers: Server[], signal: AbortSignal = this.closing.signal): Promise<Server[]> {
    for (const server of servers) if (server.dropped) server.connect()
    for (const { attempt } of servers.filter((server) => server.state === 'connecting')) {
      const left = attempt.began + this.options.waitSeconds * 1000 - Date.now()
      if (left <= 0) continue
      const over = new AbortController()
      const limit = sleep(left, undefined, { signal: AbortSignal.any([signal, over.signal]) }).catch(() => {})
      await Promise.race([attempt.settled, limit])
      over.abort()
    }
    return servers
  }

  async prepare(agent: Agent, signal: AbortSignal): Promise<void> {
    const servers = await this.ready(this.serversFor(agent), signal)
    if (signal.aborted) return
    this.offers.update(agent, servers)
    const told = this.told.get(agent) ?? new Set()
    const absent = servers.filter(({ state }) => state !== 'connected' && state !== 'off')
    for (const { name, fault = 'It is still starting. Its tools come once it has.' } of absent)
      if (!told.has(name)) agent.session.append('mcp/unavailable', { server: name, reason: fault })
    this.told.set(agent, new Set(absent.map(({ name }) => name)))
  }

  consent(ref: ServerRef, consent: Consent): void {
    const { declared } = this.find(ref)
    if (ref.root === undefined && !declared.collection)
      return this.ctx.settings.set(['mcpServers', ref.name, 'sandbox'], consent === 'trusted' ? undefined : consent)
    if (consent === 'trusted')
      throw new BridleError(
        'USAGE',
        'The server of a workspace or a plugin always runs in the sandbox. To trust it, add it as your own.',
      )
    this.consents.set(consentKey(declared), consent)
    this.refresh()
  }

  refresh(): void {
    for (const root of this.scopes.keys()) this.reconcile(root)
    this.changed()
  }

  private declare(name: string, written: unknown, root: string | undefined): Declared {
    try {
      const entry = parseEntry(written)
      if (root === undefined) return { name, entry, access: entry.command === undefined ? undefined : entry.sandbox }
      if (Object.hasOwn(this.options.written(), name)) throw new Error('One of your own servers has this name.')
      if (entry.command === undefined) return { name, root, entry }
      // A workspace grants nothing, so its own `sandbox` is not read.
      const access = this.consents.get(consentKey({ name, root, entry })) ?? { read: [root], write: [], hosts: [] }
      return { name, root, entry, access }
    } catch (error) {
      return {
        name,
        root,
        entry: { disabled: Object(written).disabled === true },
        fault: `Its settings are wrong. ${messageOf(error)}`,
      }
    }
  }

  private declaredIn(scope: string | undefined): Declared[] {
    const { ctx, options } = this
    if (scope?.startsWith(LENT)) {
      const lent = Object.entries(options.lent.get(scope.slice(LENT.length)) ?? {})
      return lent
        .filter(([name]) => !Object.hasOwn(options.written(), name))
        .map(([name, written]) => this.declare(name, written, undefined))
    }
    const written = options.written(scope)
    const others =
      scope === undefined
        ? ofCollections(ctx, written).flatMap(({ declared }) => declared ?? [])
        : (this.projects.get(scope) ?? [])
    return [
      ...Object.entries(written).map(([name, entry]) => this.declare(name, entry, scope)),
      ...others.map((declared) => ({
        ...declared,
        access: declared.access && (this.consents.get(consentKey(declared)) ?? declared.access),
      })),
    ]
  }

  private reconcile(root: string | undefined): Server[] {
    if (this.closing.signal.aborted) return []
    const earlier = this.scopes.get(root) ?? []
    const servers = this.declaredIn(root).map((declared) => {
      const same = earlier.find((server) => JSON.stringify(server.declared) === JSON.stringify(declared))
      return same ?? new Server(this.ctx, declared, () => this.changed())
    })
    this.scopes.set(root, servers)
    for (const server of earlier) if (!servers.includes(server)) void server.close()
    for (const server of servers) if (!earlier.includes(server)) server.connect()
    return servers
  }

  /** The user's prompts are commands everywhere, so that the composer can list them. */
  private changed(): void {
    if (this.closing.signal.aborted) return
    const { ctx, commands } = this
    const own = this.scopes.get(undefined) ?? []
    for (const [server, { catalog, undo }] of commands) {
      if (own.includes(server) && server.catalog === catalog) continue
      commands.delete(server)
      for (const dispose of undo) dispose()
    }
    for (const server of own) {
      if (commands.has(server)) continue
      const undo: Disposer[] = []
      commands.set(server, { catalog: server.catalog, undo })
      undo.push(...commandsOf(ctx, server).flatMap((each) => tryTo(server, () => ctx.commands.register(each))))
    }
    this.options.changed()
  }

  private async close(): Promise<void> {
    this.closing.abort()
    await Promise.all([...this.scopes.values()].flat().map((server) => server.close()))
  }
}

/** A changed entry is another server, and starts again with nothing. */
function consentKey({ root, collection, name, entry }: Declared): string {
  return digest(JSON.stringify([root ?? collection?.id, name, entry]), 64)
}
