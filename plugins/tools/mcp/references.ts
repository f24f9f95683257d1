// `${NAME}` in an entry, which stands for a secret or a variable of the environment.
import { BridleError, type Context, type CredentialStore } from '#sdk'
import { SECRET_NAME } from '#sdk/shared/server-secrets'
import type { Entry } from './entry.ts'
import type { Declared } from './server.ts'

const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w{0,63})(?::-([^}]*))?\}/g
/** The keychain takes only what fits in a header. Anything else is kept encoded, after this mark. */
const ENCODED = 'bridle-base64:'

export function referencesIn(value: unknown): string[] {
  return [...JSON.stringify(value ?? null).matchAll(REFERENCE)].map(([, name]) => name!)
}

export function keepSecret(ctx: Context, name: string, secret: string, store?: CredentialStore): Promise<void> {
  const fit = /^[!-~]+$/.test(secret) ? secret : ENCODED + Buffer.from(secret).toString('base64')
  return ctx.credentials.set(name, fit, store)
}

export async function readSecret(ctx: Context, name: string): Promise<string | undefined> {
  const kept = await ctx.credentials.get(name)
  return kept?.startsWith(ENCODED) ? Buffer.from(kept.slice(ENCODED.length), 'base64').toString() : kept
}

/** The entry with its values filled in, and those of them that are secrets. A workspace's or a plugin's entry gets none of the user's. */
export async function resolveEntry(
  ctx: Context,
  { entry, root, collection }: Declared,
): Promise<{ entry: Entry; secrets: string[] }> {
  const values = new Map<string, string | undefined>()
  const secrets: string[] = []
  const isOwn = root === undefined && !collection
  for (const name of isOwn ? referencesIn(entry) : []) {
    // Whatever is read as a secret is kept from every command afterwards, which must not happen to HOME or PATH.
    const plain = SECRET_NAME.test(name) ? undefined : ctx.host.env[name]
    const value = plain ?? (await readSecret(ctx, name))
    if (value && plain === undefined) secrets.push(value)
    values.set(name, value)
  }
  for (const name of ['workspaceFolder', 'CLAUDE_PROJECT_DIR']) values.set(name, root)
  values.set('CLAUDE_PLUGIN_ROOT', collection?.root).set('CLAUDE_PLUGIN_DATA', collection?.data)

  function fill(whole: string, name: string, fallback?: string): string {
    const value = values.get(name) ?? fallback
    if (value !== undefined) return value
    const remedy = isOwn
      ? `Run "bridle auth set ${name}", or set it in the environment.`
      : 'The server of a workspace or a plugin gets none of your keys or variables. Add it to your own settings instead.'
    throw new BridleError('NO_CREDENTIAL', `${whole} has no value. ${remedy}`)
  }
  const filled = JSON.parse(JSON.stringify(entry), (_, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(REFERENCE, fill) : value,
  ) as Entry
  return { entry: filled, secrets }
}
