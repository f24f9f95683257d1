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

/** A workspace's entry gets none of the user's, and a plugin's only those that its options name. */
function isGiven({ root, collection }: Declared, name: string): boolean {
  return root === undefined && (collection?.variables.includes(name) ?? true)
}

function placesOf({ root, collection }: Declared): Map<string, string | undefined> {
  const folders = {
    workspaceFolder: root,
    CLAUDE_PROJECT_DIR: root,
    CLAUDE_PLUGIN_ROOT: collection?.root,
    CLAUDE_PLUGIN_DATA: collection?.data,
  }
  return new Map(Object.entries(folders))
}

function remedyFor(declared: Declared, name: string): string {
  if (isGiven(declared, name)) return `Run "bridle auth set ${name}", or set it in the environment.`
  return declared.collection && !placesOf(declared).has(name)
    ? `To give it to the plugin, run: bridle plugin set ${declared.collection.id} ${name}='\${${name}}'`
    : 'The server of a workspace or a plugin gets none of your keys or variables. Add it to your own settings instead.'
}

/** Why it can never start, if it needs a variable that it is not given. */
export function whyUnfilled(declared: Declared): string | undefined {
  const [whole, name] =
    [...JSON.stringify(declared.entry).matchAll(REFERENCE)].find(
      ([, each, fallback]) => fallback === undefined && !isGiven(declared, each!) && !placesOf(declared).get(each!),
    ) ?? []
  return name && `${whole} has no value. ${remedyFor(declared, name)}`
}

/** The entry with its values filled in, and those of them that are secrets. */
export async function resolveEntry(ctx: Context, declared: Declared): Promise<{ entry: Entry; secrets: string[] }> {
  const { entry } = declared
  const values = placesOf(declared)
  const secrets: string[] = []
  for (const name of referencesIn(entry).filter((each) => !values.has(each) && isGiven(declared, each))) {
    // Whatever is read as a secret is kept from every command afterwards, which must not happen to HOME or PATH.
    const plain = SECRET_NAME.test(name) ? undefined : ctx.host.env[name]
    const value = plain ?? (await readSecret(ctx, name))
    if (value && plain === undefined) secrets.push(value)
    values.set(name, value)
  }

  function fill(whole: string, name: string, fallback?: string): string {
    const value = values.get(name) ?? fallback
    if (value !== undefined) return value
    throw new BridleError('NO_CREDENTIAL', `${whole} has no value. ${remedyFor(declared, name)}`)
  }
  const filled = JSON.parse(JSON.stringify(entry), (_, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(REFERENCE, fill) : value,
  ) as Entry
  return { entry: filled, secrets }
}
