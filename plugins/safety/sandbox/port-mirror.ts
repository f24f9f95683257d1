import { createServer, type Server, type Socket } from 'node:net'
import type { Disposer } from '#sdk'
import { splice } from '#sdk/node/connections'
import { listeningPorts } from '#sdk/node/listening-ports'

const POLL_MS = 200
const FIRST_UNPRIVILEGED_PORT = 1024

/** Listens on this machine's loopback wherever a network namespace does, and passes the connections in. */
export class PortMirror {
  private readonly servers = new Map<number, Server>()
  private holds = 0
  private timer?: NodeJS.Timeout

  constructor(
    private readonly pid: number,
    /** Where Bridle itself listens in it. */
    private readonly ownPorts: Set<number>,
    private readonly connect: (host: string, port: number) => Promise<Socket | undefined>,
  ) {}

  hold(): Disposer {
    this.holds++
    this.timer ??= setInterval(() => void this.follow(), POLL_MS).unref()
    return () => void (--this.holds === 0 && this.stop())
  }

  stop(): void {
    clearInterval(this.timer)
    this.timer = undefined
    this.mirror(new Map())
  }

  /** A connection to one of its servers, whether or not that port is free on this machine. */
  async reach(port: number): Promise<Socket | undefined> {
    const host = this.ownPorts.has(port) ? undefined : (await listeningPorts(this.pid)).get(port)
    return host ? this.connect(host, port) : undefined
  }

  private async follow(): Promise<void> {
    const open = [...(await listeningPorts(this.pid))]
    const hosts = new Map(open.filter(([port]) => port >= FIRST_UNPRIVILEGED_PORT && !this.ownPorts.has(port)))
    if (this.timer) this.mirror(hosts)
  }

  private mirror(hosts: Map<number, string>): void {
    for (const [port, server] of this.servers) {
      if (hosts.has(port)) continue
      server.close()
      this.servers.delete(port)
    }
    for (const [port, host] of hosts) {
      if (this.servers.has(port)) continue
      const server = createServer({ allowHalfOpen: true }, (outer) => void this.passIn(outer, host, port))
      // A port that is taken is tried again at the next poll.
      server.on('error', () => this.servers.delete(port)).listen(port, '127.0.0.1')
      this.servers.set(port, server)
    }
  }

  private async passIn(outer: Socket, host: string, port: number): Promise<void> {
    outer.on('error', () => outer.destroy())
    const inner = await this.connect(host, port)
    if (inner) splice(outer, inner)
    else outer.destroy()
  }
}
