import type { DeclaredEffect, JsonObject } from '#sdk'

/** What a command asks for beyond the sandbox. */
export type Access = { hosts?: string[]; read?: string[]; write?: string[]; env?: string[]; unconfined?: boolean }

const LIST = { type: 'array', items: { type: 'string', minLength: 1 }, maxItems: 20 }

export const ACCESS_SCHEMA: JsonObject = {
  type: 'object',
  description:
    'Ask the user for more than the sandbox gives: hosts, paths to read or write, secret variables by name, or no sandbox',
  properties: { hosts: LIST, read: LIST, write: LIST, env: LIST, unconfined: { type: 'boolean' } },
}

export function effectsOfAccess({ hosts = [], read = [], write = [], env = [] }: Access = {}): DeclaredEffect[] {
  return [
    ...hosts.map((host): DeclaredEffect => ({ kind: 'net', host: hostIn(host) })),
    ...env.map((name): DeclaredEffect => ({ kind: 'variable', name })),
    ...read.map((path): DeclaredEffect => ({ kind: 'read', path })),
    ...write.map((path): DeclaredEffect => ({ kind: 'write', path })),
  ]
}

/** A host as the proxy will see it, also if it was given as a URL. */
function hostIn(text: string): string {
  const address = `http://${text.trim().replace(/^\w+:\/\//, '')}`
  if (!URL.canParse(address) || text.includes('*'))
    throw new Error(`"${text}" in access.hosts is not a host. Write each in full, as example.com or example.com:8080.`)
  const { hostname, port } = new URL(address)
  const given = port || /:(80)(\/|$)/.exec(text)?.[1]
  return given ? `${hostname}:${given}` : hostname
}

export function widen(access: Access = {}, more: Access): Access {
  if (more.unconfined) return { unconfined: true }
  const both = (key: 'hosts' | 'read' | 'write' | 'env'): string[] | undefined =>
    access[key] || more[key] ? [...new Set([...(access[key] ?? []), ...(more[key] ?? [])])] : undefined
  return { hosts: both('hosts'), read: both('read'), write: both('write'), env: both('env') }
}
