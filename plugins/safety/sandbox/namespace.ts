import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Server, Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import type { Host } from '#sdk'
import type { Network } from './network.ts'
import { PortMirror } from './port-mirror.ts'

const START_TIMEOUT_MS = 15_000

/**
 * Keeps a network namespace alive, and hands the kernel sockets that were made inside it: first the proxy's listener,
 * then a listener or a connection for each request. So no socket in the file system is needed. It ends with its channel.
 */
const KEEPER = `
const net = require('node:net')
const listener = net.createServer().listen(0, '127.0.0.1', () =>
  process.send({ pid: process.pid, port: listener.address().port }, listener, () => listener.close()))
process.on('disconnect', () => process.exit())
process.on('message', ({ id, host, port }) => {
  if (!host) {
    const server = net.createServer().on('error', () => process.send({ id }))
    return server.listen(port, () => process.send({ id }, server, () => server.close()))
  }
  const socket = new net.Socket({ allowHalfOpen: true }).pause()
  socket.on('error', () => process.send({ id })).connect(port, host, () => process.send({ id }, socket))
})`

/** A loopback of its own, with no way out but the proxy. */
export async function openNamespace(bwrap: string, env: Host['env']): Promise<Network> {
  const keeper = spawn(
    bwrap,
    ['--unshare-user', '--unshare-net', '--dev-bind', '/', '/', '--', process.execPath, '-e', KEEPER],
    {
      cwd: '/',
      env: { ELECTRON_RUN_AS_NODE: '1', LD_LIBRARY_PATH: env.LD_LIBRARY_PATH },
      // Out of reach of the terminal's Ctrl+C.
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    },
  )
  const { pid, port, listener } = await greetingOf(keeper)
  const ask = askerOf(keeper)
  const ownPorts = new Set([port])
  const listeners = [listener]
  const mirror = new PortMirror(pid, ownPorts, (host, inner) => ask<Socket>({ host, port: inner }))
  return {
    listener,
    port,
    pid,
    isOpen: () => keeper.connected,
    async listen(wanted, onConnection) {
      const server = ownPorts.has(wanted) ? undefined : await ask<Server>({ port: wanted })
      if (!server) return
      ownPorts.add(wanted)
      listeners.push(server.on('connection', onConnection))
    },
    publish: () => mirror.hold(),
    connect: (wanted) => mirror.reach(wanted),
    close() {
      mirror.stop()
      for (const each of listeners) each.close()
      if (keeper.connected) keeper.disconnect()
    },
  }
}

async function greetingOf(keeper: ChildProcess): Promise<{ pid: number; port: number; listener: Server }> {
  const timer = setTimeout(() => keeper.kill('SIGKILL'), START_TIMEOUT_MS)
  const failure = text(keeper.stderr as Readable).then((complaint) => {
    throw new Error(complaint.trim() || 'bwrap ended without a word')
  })
  const greeting = once(keeper, 'message') as Promise<[{ pid: number; port: number }, Server]>
  const [address, listener] = await Promise.race([greeting, failure]).finally(() => clearTimeout(timer))
  return { ...address, listener }
}

/** With a host it connects, and without one it listens. */
function askerOf(keeper: ChildProcess): <Made>(request: { host?: string; port: number }) => Promise<Made | undefined> {
  const waiting = new Map<number, (made?: never) => void>()
  let lastId = 0
  function settle(id: number, made?: unknown): void {
    waiting.get(id)?.(made as never)
    waiting.delete(id)
  }
  keeper.on('message', ({ id }: { id: number }, made) => settle(id, made))
  return (request) =>
    new Promise((resolve) => {
      const id = ++lastId
      waiting.set(id, resolve)
      keeper.send({ id, ...request }, (error) => error && settle(id))
    })
}
