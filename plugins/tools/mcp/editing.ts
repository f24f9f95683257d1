// Adding servers to the user's settings, and taking them out.
import { existsSync, statSync } from 'node:fs'
import { basename, isAbsolute } from 'node:path'
import { type Context, type CredentialStore, type Json, UsageError } from '#sdk'
import { expandHome, npmRegistry } from './confinement.ts'
import type { Access, Consent, Offer } from './contract.ts'
import { type Entry, targetOf } from './entry.ts'
import { readPasted } from './pasted.ts'
import { keepSecret, referencesIn } from './references.ts'

export type Written = Record<string, unknown>

/** What its command line shows that it needs. Nothing is writable until the user says so. */
function suggestAccess(ctx: Context, entry: Entry): Access {
  const { command = '', args = [], cwd } = entry
  const program = basename(command)
  const hosts = /^(npx|npm|pnpm|pnpx|bunx)$/.test(program) ? [new URL(npmRegistry(ctx, entry)).host] : []
  if (/^(uvx?|pipx)$/.test(program)) hosts.push('pypi.org', 'files.pythonhosted.org')
  const paths = [...args, cwd ?? ''].map((word) => expandHome(ctx, word))
  const read = paths
    .filter((path) => isAbsolute(path) && existsSync(path))
    .map((path) => (statSync(path).isFile() && /^.*?[/\\]node_modules(?=[/\\])/.exec(path)?.[0]) || path)
  return { read: [...new Set(read)], write: [], hosts }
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

/** With it go the secrets that pasting it stored, unless another server has come to use them. */
export async function remove(ctx: Context, name: string, { [name]: removed, ...others }: Written): Promise<void> {
  ctx.settings.set(['mcpServers', name], undefined)
  const used = referencesIn(others)
  for (const secret of referencesIn(removed))
    if (/^MCP_.*_[\dA-F]{6}$/.test(secret) && !used.includes(secret)) await ctx.credentials.remove(secret)
}
