import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import {
  auth,
  type AuthOptions,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import { BridleError, type Context, messageOf } from '#sdk'
import type { ServerRef } from './contract.ts'
import type { Entry } from './entry.ts'
import { digest } from './names.ts'
import { keepSecret, readSecret } from './references.ts'

const SIGN_IN_MS = 10 * 60_000

interface Kept {
  redirectUrl?: string
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
}

/** The sign-in to one server. It is tied to the address, so that a changed entry cannot send the tokens elsewhere. */
export class Account implements OAuthClientProvider {
  private kept: Kept = {}
  private readonly credential: string
  /** Set while the user is signing in. */
  private visit?: { state: string; verifier?: string; page?: URL; discovery?: OAuthDiscoveryState; end(): void }

  constructor(
    private readonly ctx: Context,
    { name, root }: ServerRef,
    private readonly entry: Entry,
    private readonly log: (line: string) => void,
  ) {
    this.credential = `MCP_OAUTH_${digest(JSON.stringify([root, name, entry.url]), 24)}`
  }

  get signedIn(): boolean {
    return this.kept.tokens !== undefined
  }

  get redirectUrl(): string | undefined {
    return this.kept.redirectUrl
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'Bridle',
      redirect_uris: [this.redirectUrl!],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    }
  }

  async load(): Promise<void> {
    this.kept = JSON.parse((await readSecret(this.ctx, this.credential)) ?? '{}') as Kept
  }

  state(): string {
    return this.visit?.state ?? randomUUID()
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    const { clientId, clientSecret } = this.entry.oauth ?? {}
    return this.kept.client ?? (clientId ? { client_id: clientId, client_secret: clientSecret } : undefined)
  }

  saveClientInformation(client: StoredOAuthClientInformation): void {
    this.kept.client = client
  }

  tokens(): StoredOAuthTokens | undefined {
    return this.kept.tokens
  }

  async saveTokens(tokens: StoredOAuthTokens): Promise<void> {
    this.kept.tokens = { ...tokens, id_token: undefined }
    const keychain = await this.ctx.credentials.keychain()
    if (!keychain.available) this.log(`The sign-in lasts only until Bridle quits. ${keychain.reason}`)
    await keepSecret(this.ctx, this.credential, JSON.stringify(this.kept), keychain.available ? 'keychain' : 'memory')
  }

  invalidateCredentials(scope: string): void {
    if (scope === 'all' || scope === 'client') this.kept.client = undefined
    if (scope === 'all' || scope === 'tokens') this.kept.tokens = undefined
  }

  /** No page opens by itself: the server is shown as needing a sign-in. */
  redirectToAuthorization(page: URL): void {
    if (this.visit) this.visit.page = page
  }

  saveCodeVerifier(verifier: string): void {
    if (this.visit) this.visit.verifier = verifier
  }

  codeVerifier(): string {
    return this.visit?.verifier ?? ''
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    if (this.visit) this.visit.discovery = discovery
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.visit?.discovery
  }

  /** Returns the page where the user signs in, and listens on loopback for their return. */
  async signIn(options: AuthOptions, onSignedIn: () => void): Promise<string> {
    this.cancel()
    const state = randomUUID()
    const finish = async (query: URLSearchParams): Promise<void> => {
      const authorizationCode = query.get('code')
      if (!authorizationCode) throw new Error(query.get('error') ?? 'The service sent no code.')
      await auth(this, { ...options, authorizationCode, iss: query.get('iss') ?? undefined })
      onSignedIn()
    }
    const listener = createServer(({ url = '' }, response) => {
      const query = new URLSearchParams(url.slice(url.indexOf('?')))
      response.setHeader('content-type', 'text/plain; charset=utf-8').setHeader('connection', 'close')
      if (query.get('state') !== state)
        return void response.writeHead(400).end('This is not the sign-in that Bridle began.')
      void finish(query)
        .then(
          () => response.end('Signed in. You can go back to Bridle.\n已登录，可以返回 Bridle。'),
          (error: unknown) => {
            this.log(`The sign-in failed: ${messageOf(error)}`)
            response.writeHead(400).end(`The sign-in failed. 登录失败。\n${messageOf(error)}`)
          },
        )
        .finally(() => this.cancel())
    })
    await once(listener.listen(this.entry.oauth?.callbackPort ?? 0, '127.0.0.1').unref(), 'listening')
    const timer = setTimeout(() => this.cancel(), SIGN_IN_MS).unref()
    const visit: typeof this.visit = {
      state,
      end() {
        clearTimeout(timer)
        listener.close()
      },
    }
    this.visit = visit
    // A client is registered for one port, so each sign-in registers anew.
    this.kept = { redirectUrl: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback` }
    try {
      await auth(this, options)
      if (visit.page && /^https?:$/.test(visit.page.protocol)) return visit.page.href
      throw new Error('it named no web page')
    } catch (error) {
      this.cancel()
      const remedy = 'If the service gives out keys, put one in the server’s headers.'
      throw new BridleError('SIGN_IN_FAILED', `The sign-in could not begin (${messageOf(error)}). ${remedy}`)
    }
  }

  cancel(): void {
    this.visit?.end()
    this.visit = undefined
  }

  async signOut(): Promise<void> {
    this.kept = {}
    await this.ctx.credentials.remove(this.credential)
  }
}
