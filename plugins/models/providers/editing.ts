import { isDeepStrictEqual } from 'node:util'
import { cleanSecret, type Context, type CredentialStore, type Json, parseModelName, UsageError } from '#sdk'
import type { Draft } from './contract.ts'
import { credentialOf, type ProviderEntry, secretName } from './entry.ts'
import { type Providers, providersSchema } from './schema.ts'

type Editor = Pick<Context, 'credentials' | 'sessionOptions' | 'settings'>

/** Holds what the form sent to the rules of the settings file. */
export function checkDraft({ id, entry, key }: Draft): Draft {
  const parsed = providersSchema.safeParse({ [id]: entry })
  const [issue] = parsed.error?.issues ?? []
  if (issue) {
    const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue
    throw new UsageError(issue.path.length > 1 ? `${issue.path.slice(1).join('.')}: ${message}` : message)
  }
  const checked = { id, entry: parsed.data?.[id] ?? {} }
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
  const { id, entry, key } = draft
  const before = Object.hasOwn(saved, id) ? saved[id] : undefined
  if (before && input.isNew)
    throw new UsageError(`There is already a provider "${id}". Edit that one, or choose another id.`)

  const keyName = credentialOf(draft)
  if (key && keyName) await credentials.set(keyName, key, input.store)

  if (!before || Object.keys(before).length === 0 || before.api !== entry.api)
    return settings.set(['providers', id], entry as Json)
  // Only what changed is written, so that the comments on the rest stay.
  for (const field of Object.keys({ ...before, ...entry }) as (keyof ProviderEntry)[])
    if (!isDeepStrictEqual(before[field], entry[field])) settings.set(['providers', id, field], entry[field])
}

export async function removeProvider(editor: Editor, saved: Providers, id: string): Promise<void> {
  const { credentials, sessionOptions, settings } = editor
  const { [id]: entry = {}, ...others } = saved
  const keyName = credentialOf({ id, entry })
  const isShared = Object.entries(others).some(([other, each]) => credentialOf({ id: other, entry: each }) === keyName)

  if (parseModelName(sessionOptions.defaults().model ?? '')?.provider === id) settings.set(['model'], undefined)
  if (Object.hasOwn(saved, id)) settings.set(['providers', id], undefined)
  if (keyName && !isShared) await credentials.remove(keyName)
  await credentials.remove(secretName(id, 'SIGN_IN'))
}
