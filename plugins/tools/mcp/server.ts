// One configured server, through its connections.
import {
  type Client,
  extractWWWAuthenticateParams,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client'
import stripAnsi from 'strip-ansi'
import { BridleError, type Collection, type Context, messageOf, type ToolExecution } from '#sdk'
import { type Catalog, NOTHING, readCatalog } from './catalog.ts'
import { createClient } from './client.ts'
import { expandHome, launchOf } from './confinement.ts'
import type { Access, ServerRef, ServerState, ServerView } from './contract.ts'
import { type Entry, targetOf } from './entry.ts'
import { Account } from './oauth.ts'
import { resolveEntry } from './references.ts'
import { rootsOf } from './roots.ts'
import { ProcessTransport } from './stdio.ts'

/** Long enough for a package to be fetched. */
const CONNECT_MS = 180_000
const LOG = { lines: 500, lineChars: 2000 }

export interface Declared extends ServerRef {
  entry: Entry
  access?: Access
  collection?: Pick<Collection, 'id' | 'root' | 'data' | 'variables'>
  /** What is wrong with its entry. */
  fault?: string
}

export class Server {
  state: ServerState = 'off'
  fault?: string
  catalog: Catalog = NOTHING
  /** It was connected, and so is worth starting again when it is next needed. */
  dropped = false
  attempt = { began: 0, settled: Promise.resolve() }
  readonly lines: string[] = []
  private client?: Client
  private account?: Account
  private address?: URL
  private secrets: string[] = []
  private start?: Parameters<typeof rootsOf>[1]
  private readonly workspaces = new Set<string>()
  /** The calls that are under way. */
  private readonly callers = new Set<ToolExecution<unknown>>()
  /** What the server said when it last refused a request for want of a sign-in. */
  private challenge?: ReturnType<typeof extractWWWAuthenticateParams>

  constructor(
    private readonly ctx: Context,
    readonly declared: Declared,
    private readonly changed: () => void,
  ) {}

  get name(): string {
    return this.declared.name
  }

  view(): ServerView {
    const { name, root, entry, access, collection } = this.declared
    const { tools, prompts, resources } = this.catalog
    return {
      name,
      root,
      access,
      target: targetOf(entry),
      plugin: collection?.id,
      local: entry.command !== undefined,
      state: this.state,
      fault: this.fault,
      signedIn: this.account?.signedIn ?? false,
      tools: tools.map((tool) => tool.name),
      prompts: prompts.length,
      resources: resources.length,
    }
  }

  readonly log = (line: string): void => {
    if (!line.trim()) return
    this.lines.push(this.redact(stripAnsi(line)).slice(0, LOG.lineChars))
    this.lines.splice(0, this.lines.length - LOG.lines)
    this.changed()
  }

  connect(): void {
    const { entry, fault } = this.declared
    const closed = this.close()
    if (entry.disabled) return
    if (fault) return this.become('failed', fault)
    const client = this.createClient()
    this.client = client
    this.challenge = undefined
    this.become('connecting')
    const settled = closed.then(() => this.open(client)).catch((error: unknown) => this.fail(client, error))
    this.attempt = { began: Date.now(), settled }
  }

  async close(): Promise<void> {
    const { client } = this
    this.client = undefined
    this.dropped = false
    this.account?.cancel()
    this.become('off')
    await client?.close().catch(() => {})
  }

  /** A session in this folder of this machine may use it. */
  serve(workspace: string): void {
    const before = String(this.roots())
    this.workspaces.add(workspace)
    // A server of the newer revision asks for them with each call, and cannot be told.
    if (this.state === 'connected' && String(this.roots()) !== before)
      this.client?.sendRootsListChanged().catch(() => {})
  }

  private roots(): string[] {
    return rootsOf(this.declared, this.start, [...this.workspaces])
  }

  /** Makes a request. One that fails is never sent again, since it may have taken effect. */
  async use<Result>(request: (client: Client) => Promise<Result>, caller?: ToolExecution<unknown>): Promise<Result> {
    if (this.dropped) this.connect()
    await this.attempt.settled
    const { client } = this
    if (!client) throw new BridleError('MCP_DOWN', `The MCP server ${this.name} is not connected. ${this.fault ?? ''}`)
    if (caller) this.callers.add(caller)
    try {
      return await request(client)
    } catch (error) {
      const answered = error instanceof ProtocolError
      const late = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout
      if (!answered && !late && this.address && !(error instanceof Error && error.name === 'AbortError'))
        this.fail(client, error)
      throw new BridleError('MCP_FAILED', `The MCP server ${this.name}: ${this.fault ?? this.redact(messageOf(error))}`)
    } finally {
      if (caller) this.callers.delete(caller)
    }
  }

  async signIn(): Promise<string> {
    await this.attempt.settled
    const { account, address, challenge } = this
    if (!account || !address) throw new BridleError('USAGE', `${this.name} has no address to sign in to.`)
    const { resourceMetadataUrl, scope } = challenge ?? {}
    return account.signIn({ serverUrl: address, resourceMetadataUrl, scope, fetchFn: this.fetch }, () => this.connect())
  }

  async signOut(): Promise<void> {
    await this.account?.signOut()
  }

  private readonly fetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const { hostname, href } = new URL(url)
    if (this.ctx.policy.deniesHost(hostname)) throw new BridleError('DENIED', `policy.yaml denies ${hostname}.`)
    const response = await this.ctx.http.fetch(url, init)
    if (href === this.address?.href && (response.ok || response.status === 401))
      this.challenge = response.ok ? undefined : extractWWWAuthenticateParams(response)
    return response
  }

  private createClient(): Client {
    let reading = Promise.resolve()
    let queued = false
    const reread = (): void => {
      if (queued) return
      queued = true
      reading = Promise.all([reading, this.attempt.settled])
        .then(() => {
          queued = false
          return this.client === client ? this.read(client) : undefined
        })
        .catch((error: unknown) => this.log(messageOf(error)))
    }
    const client = createClient(this.ctx, {
      name: this.name,
      reread,
      log: this.log,
      roots: () => this.roots(),
      caller: () => [...this.callers].at(-1),
    })
    return client
  }

  private async open(client: Client): Promise<void> {
    const { ctx, declared } = this
    const { entry, secrets } = await resolveEntry(ctx, declared)
    this.secrets = secrets
    const connect = async (transport: Transport, prior?: { kind: 'legacy' }): Promise<void> => {
      if (this.client !== client) throw new Error('It was stopped.')
      await client.connect(transport, { timeout: CONNECT_MS, prior })
    }
    // The older handshake comes first, as many older servers hang or die when they are asked which revisions they speak.
    const join = (transport: () => Transport): Promise<void> =>
      connect(transport(), { kind: 'legacy' }).catch(async (error: unknown) => {
        if (!(error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400))) throw error
        await client.close()
        await connect(transport())
      })

    if (entry.url === undefined) {
      const launch = await launchOf(ctx, declared, entry, declared.access, {
        onHostBlocked: (host, port) => this.log(`The sandbox blocked ${host}:${port}. Add it to the server’s hosts.`),
        onLapsed: () => this.client === client && this.connect(),
      })
      this.start = {
        argv: [entry.command!, ...(entry.args ?? [])].map((word) => expandHome(ctx, word)),
        cwd: launch.options.cwd,
      }
      await join(() => {
        const transport = new ProcessTransport(launch, this.log)
        client.onclose = () => transport.ending && this.fail(client, transport.ending)
        return transport
      })
    } else {
      const address = (this.address = new URL(entry.url))
      const account = (this.account = new Account(ctx, declared, entry, this.log))
      await account.load()
      const authProvider = account.signedIn ? account : undefined
      const options = { fetch: this.fetch, requestInit: { headers: entry.headers }, authProvider }
      const bySse = (): Promise<void> => connect(new SSEClientTransport(address, options), { kind: 'legacy' })
      if (entry.type === 'sse') await bySse()
      else {
        await join(() => new StreamableHTTPClientTransport(address, options)).catch(async (error: unknown) => {
          if (!(error instanceof SdkHttpError) || ![400, 404, 405].includes(error.status)) throw error
          await client.close()
          await bySse().catch(() => Promise.reject(error))
        })
      }
    }
    await this.read(client)
  }

  private async read(client: Client): Promise<void> {
    const catalog = await readCatalog(client, (line) => !this.lines.includes(line) && this.log(line))
    if (this.client !== client) return
    this.catalog = catalog
    this.become('connected')
  }

  private fail(client: Client, error: unknown): void {
    if (this.client !== client) return
    const dropped = this.state === 'connected'
    void this.close()
    if (this.challenge) return this.become('needs-sign-in', 'It needs you to sign in, under Settings → MCP servers.')
    const cause = error instanceof Error && error.cause instanceof Error ? ` (${error.cause.message})` : ''
    this.dropped = dropped
    this.become('failed', this.redact(stripAnsi(messageOf(error) + cause)).slice(0, LOG.lineChars))
  }

  private become(state: ServerState, fault?: string): void {
    if (state !== 'connected') this.catalog = NOTHING
    Object.assign(this, { state, fault })
    if (fault) this.log(fault.split('\n')[0]!)
    this.changed()
  }

  private redact(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '•••'), text)
  }
}
