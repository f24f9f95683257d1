import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage } from 'node:http'
import { tmpdir } from 'node:os'
import { basename, dirname } from 'node:path'
import type { Duplex } from 'node:stream'
import type { Context } from '#sdk'
import { join } from '#sdk/node/paths'
import { PROOF_HEADER, readResidentAddress, residentFile } from '#sdk/node/resident'
import { channelOf, createToken, isSameSecret, MAX_PAYLOAD_BYTES } from '#sdk/node/sockets'

export const name = 'resident'
export const inject = ['database', 'host', 'rpc']

const FOLDER_PREFIX = 'bridle-resident-'

/** Makes this the home's resident kernel, unless there is one, and lets the owner's later processes attach to it. */
export function apply(ctx: Context): void {
  // A short command, such as `doctor`, would be gone again at once.
  const release = ctx.host.flags.unattended ? undefined : ctx.database.tryLock('resident')
  ctx.provide('resident', { held: release !== undefined })
  if (!release) return
  ctx.effect(() => release)
  ctx.on('kernel/ready', () => listen(ctx))
}

/** Not in the home, whose path may be longer than a socket's can be. The folder is its owner's alone. */
function newSocketPath(): string {
  if (process.platform === 'win32') return String.raw`\\.\pipe\bridle-${createToken()}`
  return join(mkdtempSync(join(tmpdir(), FOLDER_PREFIX)), 'socket')
}

function removeFolderOf(socket: string): void {
  if (basename(dirname(socket)).startsWith(FOLDER_PREFIX)) rmSync(dirname(socket), { recursive: true, force: true })
}

async function listen(ctx: Context): Promise<void> {
  const { host, rpc } = ctx
  const stale = await readResidentAddress(host.home)
  if (stale) removeFolderOf(stale.socket)
  const address = { socket: newSocketPath(), token: createToken(), proof: createToken() }
  const connections = new Set<Duplex>()

  async function admit(request: IncomingMessage, connection: Duplex, head: Buffer): Promise<void> {
    connections.add(connection)
    connection.on('error', () => connection.destroy()).on('close', () => connections.delete(connection))
    if (!isSameSecret(request.headers.authorization ?? '', address.token)) return void connection.destroy()
    const { WebSocketServer } = await import('ws')
    new WebSocketServer({ noServer: true, maxPayload: MAX_PAYLOAD_BYTES })
      .on('headers', (headers) => headers.push(`${PROOF_HEADER}: ${address.proof}`))
      .handleUpgrade(request, connection, head, (socket) => socket.on('close', rpc.accept(channelOf(socket))))
  }

  const server = createServer((_, response) => response.writeHead(404).end()).on('upgrade', admit)
  await once(server.listen(address.socket), 'listening')
  writeFileSync(residentFile(host.home), JSON.stringify(address), { mode: 0o600 })
  ctx.effect(() => () => {
    rmSync(residentFile(host.home), { force: true })
    server.close()
    for (const connection of connections) connection.destroy()
    removeFolderOf(address.socket)
  })
}
