// How a client finds the home's resident kernel.
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import type { IncomingMessage } from 'node:http'
import { connect } from 'node:net'
import type { WebSocket } from 'ws'
import { BridleError, messageOf } from '../errors.ts'
import { join } from './paths.ts'

/** Only the home's owner can read it. */
interface ResidentAddress {
  socket: string
  /** What the client shows. */
  token: string
  /** What the kernel answers. A file that a crash left behind may name a socket that is now someone else's. */
  proof: string
}

export const PROOF_HEADER = 'bridle-proof'
const HANDSHAKE_MS = 10_000

export function residentFile(home: string): string {
  return join(home, 'resident.json')
}

export function readResidentAddress(home: string): Promise<ResidentAddress | undefined> {
  return readFile(residentFile(home), 'utf8')
    .then((text) => JSON.parse(text) as ResidentAddress)
    .catch(() => undefined)
}

/** An open socket, or nothing if no kernel is resident. Rejects if one is, and does not answer. */
export async function reachResident(
  home: string,
  handshakeTimeout: number = HANDSHAKE_MS,
): Promise<WebSocket | undefined> {
  const address = await readResidentAddress(home)
  if (!address) return undefined
  const { WebSocket } = await import('ws')
  const socket = new WebSocket('ws://resident', {
    // The timeout reaches only a connection that is given it.
    createConnection: () => connect({ path: address.socket, timeout: handshakeTimeout }),
    handshakeTimeout,
    headers: { authorization: address.token },
    maxPayload: 0,
  })
  socket.on('error', () => {})
  socket.on('upgrade', ({ headers }: IncomingMessage) => headers[PROOF_HEADER] === address.proof || socket.terminate())
  return once(socket, 'open').then(
    () => socket,
    (error: unknown) => {
      if (!messageOf(error).includes('timed out')) return undefined
      throw new BridleError(
        'RESIDENT',
        `Another Bridle is running on ${home} and does not answer. It may be suspended, as by Ctrl+Z. Resume it with fg or end it, and try again.`,
      )
    },
  )
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    /** A home has one resident kernel. `held` says whether it is this one. */
    resident: { held: boolean }
  }
}
