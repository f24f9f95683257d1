import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import sirv from 'sirv'
import { type WebSocket, WebSocketServer } from 'ws'
import type { Rpc } from '#sdk'
import { FRAME_PATH, frameHeaders, windowHeaders } from '#sdk/window-policy'

/** Room for a message with the largest number of the largest attachments, in base64. */
const MAX_PAYLOAD_BYTES = 80 * 1024 * 1024
const CLOSE = { notJson: 1007, wrongToken: 4401 }

export interface WindowServer {
  /** The token is in the fragment, which a browser never sends to a server. */
  url: string
  close(): void
}

/** Serves the window's files, which hold nothing private, and the kernel's RPC to whoever has the token. */
export async function startWindowServer(rpc: Rpc, renderer: string, port: number): Promise<WindowServer> {
  const token = randomBytes(32).toString('base64url')
  const files = sirv(renderer, { etag: true })
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_PAYLOAD_BYTES,
    handleProtocols: () => 'bridle',
  })

  // A page elsewhere can point its own name at 127.0.0.1, but it cannot make the browser send ours.
  const ourHost = ({ headers, socket }: IncomingMessage): boolean =>
    ['127.0.0.1', 'localhost'].some((name) => headers.host === new URL(`http://${name}:${socket.localPort}`).host)

  const server = createServer((request, response) => {
    if (!ourHost(request)) return void response.writeHead(403).end('Open the link that bridle serve printed.')
    const headers = request.url === FRAME_PATH ? frameHeaders() : windowHeaders(`ws://${request.headers.host}`)
    response.setHeaders(new Headers({ ...headers, 'Cache-Control': 'no-cache' }))
    files(request, response)
  })

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    const { origin, host } = request.headers
    // A program sends no Origin. A browser always does, and then it has to be ours.
    const ourOrigin = origin === undefined || origin === `http://${host}`
    if (request.url !== '/rpc' || !ourHost(request) || !ourOrigin)
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    sockets.handleUpgrade(request, socket, head, (client) => {
      client.on('error', () => client.terminate())
      if (hasToken(request, token)) connect(rpc, client)
      else client.close(CLOSE.wrongToken)
    })
  })

  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#token=${token}`,
    close() {
      for (const client of sockets.clients) client.terminate()
      server.close()
      server.closeAllConnections()
    },
  }
}

function hasToken(request: IncomingMessage, token: string): boolean {
  const [, offered = ''] = request.headers['sec-websocket-protocol']?.split(',') ?? []
  const [given, expected] = [Buffer.from(offered.trim()), Buffer.from(token)]
  return given.length === expected.length && timingSafeEqual(given, expected)
}

function connect(rpc: Rpc, client: WebSocket): void {
  const disconnect = rpc.accept({
    post: (message) => client.send(JSON.stringify(message)),
    listen: (receive) =>
      client.on('message', (data) => {
        try {
          receive(JSON.parse(String(data)))
        } catch {
          client.close(CLOSE.notJson)
        }
      }),
  })
  client.on('close', () => disconnect())
}
