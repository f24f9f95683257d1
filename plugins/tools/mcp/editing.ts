// Adding servers to the user's settings, and taking them out.
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, isAbsolute } from 'node:path'
import { type Context, type CredentialStore, type Json, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { orUndefined } from '#sdk/shared'
import { expandHome, registriesOf, userHome } from './confinement.ts'
import type { Access, Consent, Offer } from './contract.ts'
import { type Entry, parseEntry, targetOf } from './entry.ts'
import { readPasted } from './pasted.ts'
import { keepSecret, referencesIn } from './references.ts'

export type Written = Record<string, unknown>

const SCRIPT = /\.([cm]?[jt]s|py)$/
const MANIFESTS = ['package.json', 'pyproject.toml', 'requirements.txt']
const IMPORTS_A_NEIGHBOUR = /\b(from|import|require)\s*\(?\s*['"]\.\.?\//

/** A script needs its package, and the libraries that were installed above it. The user's home is never its package. */
function placesOfScript(ctx: Context, file: string): string[] {
  const folders: string[] = []
  for (
    let folder = dirname(file);
    folder !== dirname(folder) && !isWithin(folder, userHome(ctx));
    folder = dirname(folder)
  )
    folders.push(folder)
  const own =
    folders.find((folder) => MANIFESTS.some((manifest) => existsSync(join(folder, manifest)))) ??
    (IMPORTS_A_NEIGHBOUR.test(readFileSync(file, 'utf8')) ? folders[0] : undefined) ??
    file
  const libraries = folders.map((folder) => join(folder, 'node_modules'))
  return [own, ...libraries.filter((folder) => !isWithin(own, folder) && existsSync(folder))]
}

function placesOf(ctx: Context, path: string): string[] {
  if (!statSync(path).isFile()) return [path]
  const installed = /^.*?[/\\]node_modules(?=[/\\])/.exec(path)
  return installed ? [installed[0]] : SCRIPT.test(path) ? placesOfScript(ctx, path) : [path]
}

/** What its command line shows that it needs. Nothing is writable until the user says so. */
function suggestAccess(ctx: Context, entry: Entry): Access {
  const { args = [], cwd } = entry
  const paths = [...args, cwd ?? ''].map((word) => expandHome(ctx, word))
  const read = paths.filter((path) => isAbsolute(path) && existsSync(path)).flatMap((path) => placesOf(ctx, path))
  return { read: [...new Set(read)], write: [], hosts: registriesOf(ctx, entry) }
}

export function preview(ctx: Context, text: string, existing: Written): Offer[] {
  return readPasted(text).map((pasted) => {
    const { entry = {}, secrets = new Map<string, string>() } = 'entry' in pasted ? pasted : {}
    return {
      name: pasted.name,
      target: targetOf(entry),
      local: entry.command !== undefined,
      variables: Object.entries({ ...entry.env, ...entry.headers, ...(entry.cwd && { cwd: entry.cwd }) }).map(
        ([key, value]) => `${key}=${value}`,
      ),
      secrets: [...secrets.keys()],
      suggested: suggestAccess(ctx, entry),
      replaces: Object.hasOwn(existing, pasted.name),
      fault: 'fault' in pasted ? pasted.fault : undefined,
    }
  })
}

/** One of the user's servers as text to change and paste again. What it may reach is asked apart. */
export function textOf(name: string, existing: Written): string {
  if (!Object.hasOwn(existing, name)) throw new UsageError(`There is no server ${name} in your settings.`)
  const entry = orUndefined(() => ({ ...parseEntry(existing[name]), sandbox: undefined })) ?? existing[name]
  return JSON.stringify({ [name]: entry }, null, 2)
}

export async function add(
  ctx: Context,
  { text, consents, store }: { text: string; consents: Record<string, Consent>; store?: CredentialStore },
): Promise<void> {
  const chosen = readPasted(text)
    .filter(({ name }) => Object.hasOwn(consents, name))
    .map((pasted) => {
      if ('fault' in pasted) throw new UsageError(`${pasted.name}: ${pasted.fault}`)
      return pasted
    })
  for (const [name, secret] of chosen.flatMap(({ secrets }) => [...secrets])) await keepSecret(ctx, name, secret, store)
  for (const { name, entry } of chosen) {
    const consent = consents[name]!
    const sandbox = entry.command !== undefined && consent !== 'trusted' && { sandbox: consent }
    ctx.settings.set(['mcpServers', name], { ...entry, ...sandbox } as Json)
  }
}

/** Deletes the secrets that pasting stored, and that no server uses any more. */
export async function dropSecrets(ctx: Context, before: Written, after: Written): Promise<void> {
  const used = referencesIn(after)
  for (const secret of referencesIn(before))
    if (/^MCP_.*_[\dA-F]{6}$/.test(secret) && !used.includes(secret)) await ctx.credentials.remove(secret)
}
