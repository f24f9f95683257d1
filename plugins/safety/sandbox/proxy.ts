import { randomUUID } from 'node:crypto'
import { connect, type Socket } from 'node:net'
import type { PrepareRequestFunctionOpts, PrepareRequestFunctionResult, Server } from 'proxy-chain'
import type { Confinement, Http } from '#sdk'
import { routeTo, splice } from '#sdk/node/connections'
import { environmentBehind } from './connection-owner.ts'
import type { Network } from './network.ts'

interface Pass extends Pick<Confinement, 'level' | 'allowsHost' | 'onHostBlocked'> {
  network: Network
  sockets: Set<Socket>
}

export interface Admission {
  env: Record<string, string>
  /** Java reads no variable for its proxy. */
  javaOptions: string[]
  revoke(): void
}

const LOCAL = 'localhost,127.0.0.1,::1,0.0.0.0'
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NPM_CONFIG_PROXY', 'NPM_CONFIG_HTTPS_PROXY']
const YARN_VARIABLES = ['YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY']

/** The one way out. Each process has a password of its own, which says whose hosts apply. */
export class HostProxy {
  private readonly passes = new Map<string, Pass>()
  private readonly origins = new WeakMap<Socket, Network>()
  private server?: Promise<Server>

  constructor(private readonly upstreamFor: Http['proxyFor']) {}

  serve(network: Network): void {
    network.listener.on('connection', (socket: Socket) => {
      this.origins.set(socket, network)
      socket.on('error', () => socket.destroy())
      this.server ??= import('proxy-chain').then(
        ({ Server, RequestError }) =>
          new Server({
            authRealm: 'Bridle',
            prepareRequestFunction: (request) => this.route(request, (why) => new RequestError(why, 403)),
          }),
      )
      this.server.then(
        ({ server }) => server.emit('connection', socket),
        () => socket.destroy(),
      )
    })
  }

  admit(network: Network, { allowsHost, onHostBlocked, level }: Confinement): Admission {
    const password = randomUUID()
    const sockets = new Set<Socket>()
    this.passes.set(password, { allowsHost, onHostBlocked, level, network, sockets })
    const url = `http://bridle:${password}@127.0.0.1:${network.port}`
    const variables = [...PROXY_VARIABLES.map((name) => [name, url] as const), ['NO_PROXY', LOCAL] as const]
    const inLowerCase = variables.map(([name, value]) => [name.toLowerCase(), value] as const)
    const forYarn = YARN_VARIABLES.map((name) => [name, url] as const)
    const forJava = ['http', 'https'].flatMap((scheme) =>
      Object.entries({ Host: '127.0.0.1', Port: network.port, User: 'bridle', Password: password }).map(
        ([key, value]) => `-D${scheme}.proxy${key}=${value}`,
      ),
    )
    return {
      env: { ...Object.fromEntries([...variables, ...inLowerCase, ...forYarn]), NODE_USE_ENV_PROXY: '1' },
      javaOptions: [...forJava, '-Daether.connector.http.useSystemProperties=true'],
      revoke: () => {
        this.passes.delete(password)
        for (const socket of sockets) socket.destroy()
      },
    }
  }

  /** Passes a connection to a port of the sandbox's loopback on to the same port of this machine's, if that is allowed. */
  async forward(inner: Socket, network: Network, host: string, port: number): Promise<void> {
    inner.on('error', () => inner.destroy())
    const pass = await this.passOf(inner, network)
    if (pass && (await this.lets(pass, inner, host, port)))
      splice(inner, connect({ host: host.replaceAll(/[[\]]/g, ''), port, allowHalfOpen: true }))
    else inner.destroy()
  }

  /** Java sends no password. But in a namespace, its process can be found, and that was started with one. */
  private async passOf(socket: Socket, network = this.origins.get(socket)): Promise<Pass | undefined> {
    if (!network?.pid) return undefined
    const sharing = [...this.passes].filter(([, pass]) => pass.network === network)
    if (sharing.length < 2) return sharing[0]?.[1]
    const environment = await environmentBehind(socket, network.pid)
    return sharing.find(([password]) => environment.includes(password))?.[1]
  }

  private async lets(pass: Pass, socket: Socket, host: string, port: number): Promise<boolean> {
    if (!(await pass.allowsHost?.(host, port))) {
      pass.onHostBlocked?.(host, port)
      return false
    }
    if (!pass.sockets.has(socket)) pass.sockets.add(socket.once('close', () => pass.sockets.delete(socket)))
    // Its command may have ended while the user was asked.
    return [...this.passes.values()].includes(pass)
  }

  private async route(
    { password, hostname, port, isHttp, request: { socket } }: PrepareRequestFunctionOpts,
    refusal: (why: string) => Error,
  ): Promise<PrepareRequestFunctionResult> {
    const pass = this.passes.get(password) ?? (await this.passOf(socket))
    if (!pass) return { requestAuthentication: true }
    const url = new URL(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`)
    if (!(await this.lets(pass, socket, url.hostname, port))) throw refusal(`Bridle's sandbox blocked ${url.host}.\n`)

    const upstream = await this.upstreamFor(url.href)
    return pass.level === 'denials' && !upstream ? {} : routeTo(url, upstream)
  }
}
