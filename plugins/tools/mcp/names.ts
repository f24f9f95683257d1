import { createHash } from 'node:crypto'

const MAX_NAME = 64
const MAX_SERVER = 32

export function digest(text: string, length: number = 6): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length)
}

/** What can be kept of a name, and a digest of all of it, so that two names never become one. */
function respelled(name: string, room: number): string {
  const kept = name.replaceAll(/[^a-z\d-]+/gi, '_').slice(0, room - 7)
  return `${kept}_${digest(name)}`.replaceAll(/_+/g, '_').replace(/^_/, '')
}

/** It holds no `__`, so no server can make a name that is another's. */
export function slugOf(server: string): string {
  return /^[a-z\d-]+(_[a-z\d-]+)*$/i.test(server) && server.length <= MAX_SERVER
    ? server
    : respelled(server, MAX_SERVER)
}

/** The name of a server's tool or prompt, as every provider accepts it. */
export function qualified(server: string, name: string): string {
  const prefix = `mcp__${slugOf(server)}__`
  const room = MAX_NAME - prefix.length
  return prefix + (/^[\w-]+$/.test(name) && name.length <= room ? name : respelled(name, room))
}
