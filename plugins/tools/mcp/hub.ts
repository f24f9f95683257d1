// The servers of a kernel, kept in step with the settings and shared by its sessions.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Agent, BridleError, type CardKind, type Context, type Disposer, messageOf, type Store } from '#sdk'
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

export interface HubOptions {
  waitSeconds: number
  callSeconds: number
  maxListedTools: number
  /** The entries of the user's file or, with a root, of that workspace's own if it is trusted. */
  written(root?: string): Written
  changed(this: void): void
}

export class Hub {
  readonly answerApp: CardKind['call']
  private readonly offers: Offers
  private readonly scopes = new Map<string | undefined, Server[]>()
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
    this.answerApp = appCalls(calling, (agent) => this.ready(agent.workspace.address, signal), this.offers, signal)
    ctx.sessionProjections.register(foundProjection)
    ctx.on('agent/disposed', ({ agent }) => this.offers.withdraw(agent))
    ctx.on('session/deleting', (id) => this.offers.withdrawCommands(id))
    ctx.on('settings/changed', () => this.refresh())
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

  find({ name, root }: ServerRef): Server {
    const server = this.reconcile(root).find((each) => each.name === name)
    if (server) return server
    throw new BridleError('NO_SERVER', `There is no MCP server "${name}" in the settings.`)
  }

  /** Waits for those that are connecting, each for a limited time from its start. */
  async ready(root: string | undefined, signal: AbortSignal = this.closing.signal): Promise<Server[]> {
    const servers = this.serversAt(root)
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
    const servers = await this.ready(agent.workspace.address, signal)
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
    if (ref.root === undefined)
      return this.ctx.settings.set(['mcpServers', ref.name, 'sandbox'], consent === 'trusted' ? undefined : consent)
    if (consent === 'trusted')
      throw new BridleError(
        'USAGE',
        'A workspace’s server always runs in the sandbox. To trust it, add it as your own.',
      )
    this.consents.set(consentKey(declared), consent)
    this.refresh()
  }

  private refresh(): void {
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

  private reconcile(root: string | undefined): Server[] {
    if (this.closing.signal.aborted) return []
    const earlier = this.scopes.get(root) ?? []
    const servers = Object.entries(this.options.written(root)).map(([name, written]) => {
      const declared = this.declare(name, written, root)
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
function consentKey({ root, name, entry }: Declared): string {
  return digest(JSON.stringify([root, name, entry]), 64)
}
