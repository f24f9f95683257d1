// The model under test, from the user's own settings and keys.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'yaml'
import { credentialOf, type ProviderEntry } from '../../plugins/models/providers/entry.ts'
import { secretsInHeaders } from '../../plugins/models/providers/headers.ts'

export const USER_HOME = process.env.BRIDLE_HOME || join(homedir(), '.bridle')
const NETWORK_SETTINGS = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i

export interface Model {
  provider: string
  id: string
  entry: ProviderEntry
  /** The name of its key, if it takes one. */
  keyName?: string
  /** All that a harness gets of the user's environment: the provider's secrets, and the way to the network. */
  env: Record<string, string | undefined>
}

async function secretOf(name: string): Promise<string> {
  const secret =
    process.env[name] ||
    (await import('@github/keytar').then(({ default: keytar }) => keytar.getPassword('Bridle', name)).catch(() => null))
  if (!secret) throw new Error(`There is no key ${name}. Set that variable, or run "bridle auth set ${name}".`)
  return secret
}

export async function findModel(name: string): Promise<Model> {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(name) ?? []
  if (!provider || !id) throw new Error(`Name the model as provider/model, not "${name}".`)
  const file = join(USER_HOME, 'settings.yaml')
  const settings = existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined
  const entry: ProviderEntry = settings?.providers?.[provider] ?? {}
  const keyName = credentialOf({ id: provider, entry })
  if (!entry.api && !keyName)
    throw new Error(`"${provider}" is neither a built-in provider that takes a key nor a custom one in ${file}.`)

  const env = Object.fromEntries(Object.entries(process.env).filter(([variable]) => NETWORK_SETTINGS.test(variable)))
  for (const secret of [keyName ?? [], secretsInHeaders(entry)].flat()) env[secret] = await secretOf(secret)
  const models = entry.models?.map((model) => (typeof model === 'string' ? { id: model } : model))
  return { provider, id, entry: { ...entry, models }, keyName, env }
}
