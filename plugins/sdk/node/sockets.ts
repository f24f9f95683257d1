// The kernel's RPC over a WebSocket. Apart from the barrel, because a run without a window needs none of it.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import type { WebSocket } from 'ws'
import { SOCKET_CLOSE } from '../features/remote-access.ts'
import type { RpcChannel } from '../rpc.ts'
import { parseJson } from '../shared/json.ts'

/** Room for a message with the largest number of the largest attachments, in base64. */
export const MAX_PAYLOAD_BYTES = 80 * 1024 * 1024

export function channelOf(socket: WebSocket): RpcChannel {
  socket.on('error', () => socket.terminate())
  return {
    post: (message) => socket.send(JSON.stringify(message)),
    listen: (receive) =>
      socket.on('message', (data) => {
        const message = parseJson(String(data))
        if (message === undefined) socket.close(SOCKET_CLOSE.notJson)
        else receive(message)
      }),
  }
}

export function createToken(): string {
  return randomBytes(32).toString('base64url')
}

export function digestOf(token: string): string {
  return createHash('sha256').update(token).digest('hex')
}

export function isSameSecret(offered: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(digestOf(offered)), Buffer.from(digestOf(secret)))
}
