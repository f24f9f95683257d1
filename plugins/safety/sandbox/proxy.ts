import { randomUUID } from 'node:crypto'
import dns, { type LookupAddress } from 'node:dns'
import { BlockList, type LookupFunction, type Socket } from 'node:net'
import type { PrepareRequestFunctionOpts, PrepareRequestFunctionResult, Server } from 'proxy-chain'
import { type Confinement, type Http, isLoopback } from '#sdk'
import type { Network } from './network.ts'

interface Pass {
  allowsHost: Confinement['allowsHost']
  level: Confinement['level']
  sockets: Set<Socket>
}

const LOCAL = 'localhost,127.0.0.1,::1,0.0.0.0'
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NPM_CONFIG_PROXY', 'NPM_CONFIG_HTTPS_PROXY']

const THIS_MACHINE = new BlockList()
THIS_MACHINE.addSubnet('0.0.0.0', 8)
THIS_MACHINE.addSubnet('127.0.0.0', 8)
THIS_MACHINE.addSubnet('169.254.0.0', 16)
THIS_MACHINE.addSubnet('::', 127, 'ipv6')
THIS_MACHINE.addSubnet('fe80::', 10, 'ipv6')

/** Leave to reach a name is not leave to reach this machine, wherever the name's owner points it. */
const lookupElsewhere: LookupFunction = (hostname, options, done) =>
  dns.lookup(hostname, { ...options, all: true }, (error, found: LookupAddress[] = []) => {
    const addresses = found.filter(
      ({ address, family }) => !THIS_MACHINE.check(address, family === 6 ? 'ipv6' : 'ipv4'),
    )
    const [first] = addresses
    if (!first) done(error ?? new Error(`${hostname} leads to this machine.`), [])
    else if (options.all) done(null, addresses)
    else done(null, first.address, first.family)
  })

/** The one way out. Each process has a password of its own, which says whose hosts apply. */
export class HostProxy {
  private readonly passes = new Map<string, Pass>()
  private server?: Promise<Server>

  constructor(private readonly upstreamFor: Http['proxyFor']) {}

  serve({ listener }: Network): void {
    listener.on('connection', (socket: Socket) => {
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

  admit({ port }: Network, { allowsHost, level }: Confinement): { env: Record<string, string>; revoke(): void } {
    const password = randomUUID()
    const sockets = new Set<Socket>()
    this.passes.set(password, { allowsHost, level, sockets })
    const url = `http://bridle:${password}@127.0.0.1:${port}`
    const variables = [...PROXY_VARIABLES.map((name) => [name, url] as const), ['NO_PROXY', LOCAL] as const]
    const inLowerCase = variables.map(([name, value]) => [name.toLowerCase(), value] as const)
    return {
      env: { ...Object.fromEntries([...variables, ...inLowerCase]), NODE_USE_ENV_PROXY: '1' },
      revoke: () => {
        this.passes.delete(password)
        for (const socket of sockets) socket.destroy()
      },
    }
  }

  private async route(
    { password, hostname, port, isHttp, request: { socket } }: PrepareRequestFunctionOpts,
    refusal: (why: string) => Error,
  ): Promise<PrepareRequestFunctionResult> {
    const pass = this.passes.get(password)
    if (!pass) return { requestAuthentication: true }
    const url = new URL(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`)
    if (!pass.allowsHost?.(url.hostname, port)) throw refusal(`Bridle's sandbox blocked ${url.host}.\n`)
    if (!pass.sockets.has(socket)) pass.sockets.add(socket.once('close', () => pass.sockets.delete(socket)))

    const upstream = await this.upstreamFor(url.href)
    // With `socks5h` the proxy looks the name up, as it does for Bridle's own requests.
    if (upstream) return { upstreamProxyUrl: upstream.replace(/^socks5?:/i, 'socks5h:') }
    return pass.level === 'denials' || isLoopback(url) ? {} : { dnsLookup: lookupElsewhere as typeof dns.lookup }
  }
}
