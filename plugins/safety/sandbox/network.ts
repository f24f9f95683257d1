import { once } from 'node:events'
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net'
import type { Disposer } from '#sdk'
import type { PortConnector } from '#sdk/node'

/** The loopback that some confined processes share. */
export interface Network {
  /** Where their proxy's connections arrive. */
  listener: Server
  port: number
  /** The process that holds its namespace, if it has one. */
  pid?: number
  isOpen(): boolean
  /** Listens on a port of its loopback, once. It does nothing where that is this machine's own, or the port is taken. */
  listen(port: number, onConnection: (socket: Socket) => void): Promise<void>
  /** Makes its servers reachable on this machine's loopback, until the disposer runs. */
  publish(): Disposer
  /** Only if it has a namespace. */
  connect?: PortConnector
  close(): void
}

/** This machine's own loopback. */
export async function openLoopback(): Promise<Network> {
  const listener = createServer().listen(0, '127.0.0.1')
  await once(listener, 'listening')
  return {
    listener,
    port: (listener.address() as AddressInfo).port,
    isOpen: () => listener.listening,
    listen: async () => undefined,
    publish: () => () => undefined,
    close: () => void listener.close(),
  }
}

const LINGER_MS = 60_000

interface Shared {
  opening: Promise<Network>
  users: number
  timer?: NodeJS.Timeout
}

/** One network for each key. It is kept for a while after its last use, as opening one takes longer than a command. */
export class NetworkPool {
  private readonly shared = new Map<string, Shared>()

  async join(key: string, open: () => Promise<Network>): Promise<{ network: Network; leave: Disposer }> {
    const reused = this.shared.get(key)
    const entry = reused ?? { opening: open(), users: 0 }
    this.shared.set(key, entry)
    clearTimeout(entry.timer)
    entry.users++
    const network = await entry.opening.catch((error: unknown) => {
      void this.drop(key, entry)
      throw error
    })
    if (reused && !network.isOpen()) {
      await this.drop(key, entry)
      return this.join(key, open)
    }
    const leave = (): void => {
      if (--entry.users === 0) entry.timer = setTimeout(() => void this.drop(key, entry), LINGER_MS).unref()
    }
    return { network, leave }
  }

  async close(): Promise<void> {
    await Promise.all([...this.shared].map(([key, entry]) => this.drop(key, entry)))
  }

  private async drop(key: string, entry: Shared): Promise<void> {
    if (this.shared.get(key) === entry) this.shared.delete(key)
    clearTimeout(entry.timer)
    const network = await entry.opening.catch(() => undefined)
    network?.close()
  }
}
