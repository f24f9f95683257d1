import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import sirv from 'sirv'
import { WebSocketServer } from 'ws'
import { codeOf, type Host, type Listening, messageOf, type ServedAddress, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import { MAX_PAYLOAD_BYTES } from '#sdk/node/sockets'
import { FRAME_PATH, frameHeaders, windowHeaders } from '#sdk/shared/window-policy'
import { certificateFor } from './certificate.ts'
import { admit, type Door } from './door.ts'
import { checkProtected, isOurHost, originsOf } from './listening.ts'

export interface WindowServer {
  address: ServedAddress
  close(): void
}

/** Serves the window's files, which hold nothing private, and the kernel's RPC to those whom the door admits. */
export async function startWindowServer(
  { home, resources }: Host,
  wanted: Listening,
  door: Door,
): Promise<WindowServer> {
  checkProtected(wanted)
  const certificate = await certificateFor(wanted, home)
  const files = sirv(join(resources, '../out/renderer'), { etag: true })
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_PAYLOAD_BYTES,
    handleProtocols: () => 'bridle',
  })
  const listening = { ...wanted }
  /** A tunnel may put our own name in place of the one that the browser used. */
  const pagesAt = (host?: string): string[] => [
    `${wanted.tls ? 'https' : 'http'}://${host}`,
    ...(wanted.tunnel ? [wanted.tunnel] : []),
  ]

  const serveFile: RequestListener = (request, response) => {
    const { host } = request.headers
    if (!isOurHost(listening, host)) return void response.writeHead(403).end('Open the address that Bridle showed.')
    const socketOrigins = pagesAt(host).map((origin) => origin.replace(/^http/, 'ws'))
    const headers = request.url === FRAME_PATH ? frameHeaders() : windowHeaders(socketOrigins.join(' '))
    response.setHeaders(new Headers({ ...headers, 'Cache-Control': 'no-cache' }))
    files(request, response)
  }
  const server = certificate ? createTlsServer(certificate, serveFile) : createServer(serveFile)

  server.on('upgrade', (request, connection, head) => {
    connection.on('error', () => connection.destroy())
    const { origin, host } = request.headers
    // A program sends no Origin. A browser always does, and then it has to be ours.
    const isOurPage = origin === undefined || pagesAt(host).includes(origin)
    if (request.url !== '/rpc' || !isOurHost(listening, host) || !isOurPage)
      return void connection.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    sockets.handleUpgrade(request, connection, head, (socket) => {
      try {
        admit(door, socket, request)
      } catch {
        // The list of devices cannot be read or written, which its page in the settings shows.
        socket.terminate()
      }
    })
  })

  await once(server.listen(wanted.port, wanted.host), 'listening').catch((error: unknown) => {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
    throw new UsageError(`Cannot listen on port ${wanted.port} of ${wanted.host}: ${cause}. Choose another.`)
  })
  listening.port = (server.address() as AddressInfo).port
  return {
    address: { origins: originsOf(listening), port: listening.port, fingerprint: certificate?.fingerprint },
    close() {
      for (const socket of sockets.clients) socket.terminate()
      server.close()
      server.closeAllConnections()
    },
  }
}
