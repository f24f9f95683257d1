// The page's one way out: a proxy on the loopback, with a password that only its browser is told.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, request as forward, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { pipeline } from 'node:stream'
import { Server as Relay } from 'proxy-chain'
import { codeOf, type Http, messageOf } from '#sdk'
import type { PageRules } from '#sdk/node'
import { routeTo, splice } from '#sdk/node/connections'

const CHALLENGE = 'Basic realm="Bridle"'
const PLAIN = { 'Content-Type': 'text/plain; charset=utf-8', 'Cache-Control': 'no-store' }

export interface Gateway {
  address: string
  credentials: { username: string; password: string }
  close(): void
}

export async function openGateway(
  rules: PageRules,
  http: Http,
  onRefusedFile: (url: URL, reason: string) => void,
): Promise<Gateway> {
  const credentials = { username: 'bridle', password: randomUUID() }
  const expected = `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`
  const sockets = new Set<Socket>()
  const relay = new Relay({
    async prepareRequestFunction({ hostname, port, isHttp }) {
      const url = new URL(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`)
      return routeTo(url, await http.proxyFor(url.href))
    },
  })

  async function serveFile(url: URL, { headers, method }: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const isForeign = !['same-origin', 'none'].includes(headers['sec-fetch-site'] ?? '')
      // Another site may lead here, as going back to a page does, but it may take nothing in.
      if (isForeign && headers['sec-fetch-dest'] !== 'document') throw new Error('Another site asked for it.')
      if (method !== 'GET' && method !== 'HEAD') throw new Error('A file can only be read.')
      const { bytes, mediaType, headers: more } = await rules.fileAt(url)
      const own = { 'Content-Type': mediaType, 'Content-Length': bytes.length, 'Cache-Control': 'no-store' }
      response.writeHead(200, { ...own, ...more }).end(bytes)
    } catch (error) {
      onRefusedFile(url, messageOf(error))
      response.writeHead(codeOf(error) === 'FS_NOT_FOUND' ? 404 : 403, PLAIN).end(messageOf(error))
    }
  }

  async function onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { 'proxy-authorization': given, 'proxy-connection': _, ...headers } = request.headers
    if (given !== expected) return void response.writeHead(407, { 'Proxy-Authenticate': CHALLENGE }).end()
    const url = new URL(request.url!)
    if (rules.serves(url.hostname)) return serveFile(url, request, response)
    const way = await rules.wayTo(url.hostname, Number(url.port || 80))
    if (!way) return void response.writeHead(403, PLAIN).end(`Bridle blocked ${url.host}.`)
    if (way === 'network') return relay.onRequest(request, response)
    const options = {
      method: request.method,
      path: url.pathname + url.search,
      headers,
      createConnection: () => way.resume(),
    }
    const inner = forward(options, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode!, answer.rawHeaders), () => undefined),
    )
    response.on('close', () => way.destroy())
    request.pipe(inner.on('error', () => response.destroy()))
  }

  async function onConnect(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    if (request.headers['proxy-authorization'] !== expected)
      return void socket.end(`HTTP/1.1 407 \r\nProxy-Authenticate: ${CHALLENGE}\r\nConnection: close\r\n\r\n`)
    const { hostname, port } = new URL(`http://${request.url}`)
    const way = rules.serves(hostname) ? undefined : await rules.wayTo(hostname, Number(port || 80))
    if (!way) return void socket.end('HTTP/1.1 403 \r\n\r\n')
    if (way === 'network') return relay.onConnect(request, socket, head)
    socket.write('HTTP/1.1 200 \r\n\r\n')
    way.write(head)
    splice(socket, way)
  }

  const server = createServer(
    { maxHeaderSize: 256 * 1024 },
    (request, response) => void onRequest(request, response).catch(() => response.destroy()),
  )
    .on(
      'connect',
      (request, socket, head) => void onConnect(request, socket as Socket, head).catch(() => socket.destroy()),
    )
    .on('connection', (socket) => {
      sockets.add(socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket)))
    })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    credentials,
    close() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}
