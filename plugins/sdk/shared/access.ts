import type { DeclaredEffect } from '../tools.ts'

/** What a command or a page asks for beyond what it has. */
export type Access = { hosts?: string[]; read?: string[]; write?: string[]; env?: string[]; unconfined?: boolean }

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
