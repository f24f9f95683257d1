import { createHash } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { cleanSecret, type Context, type CredentialStore, type Json, parseModelName, UsageError } from '#sdk'
import type { TypedSecrets } from './access.ts'
import type { Draft } from './contract.ts'
import { credentialOf, type ProviderEntry, type ProviderRef, secretName } from './entry.ts'
import { secretsInHeaders } from './headers.ts'
import { type Providers, providersSchema } from './schema.ts'

type Editor = Pick<Context, 'credentials' | 'sessionOptions' | 'settings'>

export type CheckedDraft = ProviderRef & TypedSecrets

function headerSecretName(id: string, header: string): string {
  const digest = createHash('sha256').update(`${id} ${header.toLowerCase()}`).digest('hex')
  return `${secretName(id, 'HEADER').slice(0, 55)}_${digest.slice(0, 8).toUpperCase()}`
}

/** The secrets that the form stored for an entry's headers. Those that the user named may have other uses. */
function storedForHeaders(id: string, entry: ProviderEntry = {}): string[] {
  const named = secretsInHeaders(entry)
  return Object.keys(entry.headers ?? {})
    .map((header) => headerSecretName(id, header))
    .filter((name) => named.includes(name))
}

function nameSecretHeaders({ id, entry, secretHeaders = {} }: Draft): Pick<CheckedDraft, 'entry' | 'secrets'> {
  const secrets: Record<string, string> = {}
  let named = entry
  for (const [header, value] of Object.entries(secretHeaders)) {
    const name = headerSecretName(id, header)
    const [scheme = ''] = /^(Bearer|Basic|Token) +/i.exec(value) ?? []
    secrets[name] = cleanSecret(value.slice(scheme.length), `the header ${header}`)
    named = { ...named, headers: { ...named?.headers, [header]: `${scheme}\${${name}}` } }
  }
  return { entry: named, secrets }
}

/** Holds what the form sent to the rules of the settings file. */
export function checkDraft(draft: Draft): CheckedDraft {
  const { id, key } = draft
  const { entry, secrets } = nameSecretHeaders(draft)
  const parsed = providersSchema.safeParse({ [id]: entry })
  const [issue] = parsed.error?.issues ?? []
  if (issue) {
    const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue
    throw new UsageError(issue.path.length > 1 ? `${issue.path.slice(1).join('.')}: ${message}` : message)
  }
  const checked = { id, entry: parsed.data?.[id] ?? {}, secrets }
  if (!key) return checked
  const keyName = credentialOf(checked)
  if (!keyName) throw new UsageError(`The provider "${id}" has no "credential" to keep its key under.`)
  return { ...checked, key: cleanSecret(key, keyName) }
}

export async function saveProvider(
  { credentials, settings }: Editor,
  saved: Providers,
  input: Draft & { isNew: boolean; store?: CredentialStore },
): Promise<void> {
  const draft = checkDraft(input)
  const { id, entry, key, secrets = {} } = draft
  const before = Object.hasOwn(saved, id) ? saved[id] : undefined
  if (before && input.isNew)
    throw new UsageError(`There is already a provider "${id}". Edit that one, or choose another id.`)

  const keyName = credentialOf(draft)
  if (key && keyName) await credentials.set(keyName, key, input.store)
  for (const [name, secret] of Object.entries(secrets)) await credentials.set(name, secret, input.store)
  for (const name of storedForHeaders(id, before))
    if (!secretsInHeaders(entry).includes(name)) await credentials.remove(name)

  if (!before || Object.keys(before).length === 0 || before.api !== entry.api)
    return settings.set(['providers', id], entry as Json)
  // Only what changed is written, so that the comments on the rest stay.
  for (const field of Object.keys({ ...before, ...entry }) as (keyof ProviderEntry)[])
    if (!isDeepStrictEqual(before[field], entry[field])) settings.set(['providers', id, field], entry[field])
}

/** If it has the default model, `successor` becomes the default. */
export async function removeProvider(editor: Editor, saved: Providers, id: string, successor?: string): Promise<void> {
  const { credentials, sessionOptions, settings } = editor
  const { [id]: entry = {}, ...others } = saved
  const keyName = credentialOf({ id, entry })
  const isShared = Object.entries(others).some(([other, each]) => credentialOf({ id: other, entry: each }) === keyName)

  if (parseModelName(sessionOptions.defaults().model ?? '')?.provider === id) settings.set(['model'], successor)
  if (Object.hasOwn(saved, id)) settings.set(['providers', id], undefined)
  if (keyName && !isShared) await credentials.remove(keyName)
  for (const name of [secretName(id, 'SIGN_IN'), ...storedForHeaders(id, entry)]) await credentials.remove(name)
}
