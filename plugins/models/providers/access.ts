import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import type { Credential, CredentialStore, Models, OAuthCredential } from '@earendil-works/pi-ai'
import { createModels } from '@earendil-works/pi-ai/models'
import { BridleError, type Context, type CredentialStore as Store, messageOf } from '#sdk'
import { catalogFactsOf, credentialOf, secretName } from './entry.ts'
import { fillHeaders, secretsInHeaders } from './headers.ts'
import type { Provider } from './provider.ts'

export type Services = Pick<Context, 'attachments' | 'credentials' | 'host' | 'http'>

/** Secrets that are being tried, and are not stored yet. */
export interface TypedSecrets {
  key?: string
  /** Those of the headers, by their names. */
  secrets?: Record<string, string>
}

/** A provider with its credentials, for one request. */
export interface Access {
  client: Models
  userAgent: string
  /** The entry's own, with their secrets filled in. They replace any others. */
  headers: Record<string, string>
  /** Whatever secret the request may carry, to keep out of error messages. */
  secrets: Set<string>
}

/** A refresh token works once, so changes to a provider's sign-in take turns. */
const changes = new Map<string, Promise<unknown>>()

export function saveSignIn({ credentials }: Services, id: string, tokens: Credential, store: Store): Promise<void> {
  return credentials.set(secretName(id, 'SIGN_IN'), Buffer.from(JSON.stringify(tokens)).toString('base64'), store)
}

async function readSignIn({ credentials }: Services, provider: Provider): Promise<OAuthCredential | undefined> {
  const saved = provider.pi.auth.oauth && (await credentials.get(secretName(provider.id, 'SIGN_IN')))
  try {
    return saved ? (JSON.parse(Buffer.from(saved, 'base64').toString()) as OAuthCredential) : undefined
  } catch {
    throw new BridleError('AUTH', `The saved sign-in to ${provider.name} is damaged. Sign in again in Settings.`)
  }
}

/** Throws AUTH, with the remedy, if the provider has nothing to sign in with. It makes no network call. */
export async function openAccess(services: Services, provider: Provider, typed: TypedSecrets = {}): Promise<Access> {
  const { credentials, host } = services
  const { id, entry } = provider
  const keyName = credentialOf(provider)
  const otherSecrets = catalogFactsOf(provider)?.otherSecrets ?? []
  const secrets = new Set(otherSecrets.flatMap((name) => host.env[name] || []))

  function noted<Found extends Credential | undefined>(found: Found): Found {
    for (const secret of found?.type === 'oauth' ? [found.access, found.refresh] : [found?.key])
      if (secret) secrets.add(secret)
    return found
  }

  async function find(): Promise<Credential> {
    const key = typed.key ?? (keyName && (await credentials.get(keyName)))
    return (key ? undefined : await readSignIn(services, provider)) ?? { type: 'api_key', key, env: entry.options }
  }

  const credential = noted(await find().catch(asAuthError))
  const headerSecrets = await readHeaderSecrets(services, provider, typed).catch(asAuthError)
  for (const secret of headerSecrets.values()) secrets.add(secret)

  const store: CredentialStore = {
    read: async () => credential,
    list: async () => [],
    delete: async () => void (await credentials.remove(secretName(id, 'SIGN_IN'))),
    modify(_id, change) {
      const next = Promise.allSettled([changes.get(id)]).then(async () => {
        const current = await readSignIn(services, provider)
        const changed = await change(current)
        if (!changed) return noted(current)
        const source = await credentials.sourceOf(secretName(id, 'SIGN_IN'))
        await saveSignIn(services, id, changed, source === 'keychain' ? source : 'memory')
        return noted(changed)
      })
      changes.set(id, next)
      return next
    },
  }

  const userAgent = `Bridle/${host.version}`
  const client = createModels({
    credentials: store,
    identity: { userAgent: { custom: userAgent }, attribution: null },
    authContext: {
      env: async (name) => host.env[name]?.trim() || undefined,
      fileExists: async (path) => existsSync(path.replace(/^~/, homedir)),
    },
  })
  client.setProvider(provider.pi)

  // A key that the entry names is the only one that may go to its endpoint.
  const lacksNamedKey = entry.credential && credential.type === 'api_key' && !credential.key
  if (lacksNamedKey || !(await client.checkAuth(id))) throw await notSignedIn(services, provider)
  return { client, userAgent, secrets, headers: fillHeaders(entry, headerSecrets) }
}

function asAuthError(error: unknown): never {
  throw new BridleError('AUTH', messageOf(error))
}

async function readHeaderSecrets(
  { credentials }: Services,
  provider: Provider,
  typed: TypedSecrets,
): Promise<Map<string, string>> {
  const found = new Map(Object.entries(typed.secrets ?? {}))
  for (const name of secretsInHeaders(provider.entry)) {
    const secret = found.get(name) ?? (await credentials.get(name))
    if (!secret)
      throw new Error(
        `A header of ${provider.name} needs the secret ${name}. Run "bridle auth set ${name}", or set the environment variable ${name}.`,
      )
    found.set(name, secret)
  }
  return found
}

/** A later header replaces an earlier one of that name in any case, and `null` removes it. */
export function mergeHeaders(...layers: (Record<string, string | null> | undefined)[]): Record<string, string> {
  const merged: Record<string, string> = {}
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {})))
    if (value) merged[name.toLowerCase()] = value
    else delete merged[name.toLowerCase()]
  return merged
}

async function notSignedIn({ credentials }: Services, provider: Provider): Promise<BridleError> {
  const keyName = credentialOf(provider)
  if (!keyName)
    return new BridleError('AUTH', `You are not signed in to ${provider.name}. Sign in from Settings, under Models.`)

  const { options, chain } = catalogFactsOf(provider) ?? {}
  const keychain = await credentials.keychain()
  const sentences = [
    keychain.available
      ? `${provider.name} needs a key. Add it in Settings, run "bridle auth set ${keyName}", or set the environment variable ${keyName}.`
      : `${provider.name} needs a key, and the environment variable ${keyName} is not set. ${keychain.reason}`,
    options && !catalogFactsOf(provider)?.ownEndpoint
      ? `${chain ? 'To use cloud credentials instead, give' : 'It also needs'} ${options.join(', ')} in providers.${provider.id}.options.`
      : '',
  ]
  return new BridleError('AUTH', sentences.join(' ').trim())
}
