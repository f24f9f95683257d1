import type { IncomingMessage } from 'node:http'
import Bowser from 'bowser'
import type { WebSocket } from 'ws'
import { PAIRING_PREFIX, type Rpc, SOCKET_CLOSE } from '#sdk'
import { channelOf, isSameSecret } from '#sdk/node/sockets'
import type { Devices } from './devices.ts'
import type { PairingCodes, Throttle } from './pairing.ts'

const PING_MS = 30_000

export interface Door {
  rpc: Rpc
  devices: Devices
  codes: PairingCodes
  throttle: Throttle
  /** It lets its holder in unpaired. */
  token?: string
}

/** Decides on a new socket by what it offers: the link's token, a device's, or a pairing code. */
export function admit(
  { rpc, devices, codes, throttle, token }: Door,
  socket: WebSocket,
  request: IncomingMessage,
): void {
  const offered = request.headers['sec-websocket-protocol']?.split(',')[1]?.trim() ?? ''
  const address = request.socket.remoteAddress ?? ''
  const channel = channelOf(socket)
  let disconnect = (): void => {}
  function expel(): void {
    // At once, because a socket goes on delivering until the other side agrees to close.
    disconnect()
    socket.close(SOCKET_CLOSE.refused)
  }

  // No token can be guessed, so a right one always passes. Behind a tunnel all share one address, and one
  // stranger could otherwise lock everybody out.
  const leave = token && isSameSecret(offered, token) ? () => {} : devices.visit(offered, expel)
  if (leave) {
    disconnect = rpc.accept(channel)
    socket.on('close', disconnect).on('close', leave)
    return dropWhenSilent(socket)
  }
  if (throttle.holds(address)) return socket.close(SOCKET_CLOSE.throttled)

  const name = nameOfDevice(request)
  if (offered.startsWith(PAIRING_PREFIX) && codes.redeem(offered.slice(PAIRING_PREFIX.length), name)) {
    channel.post({ token: devices.add(name) })
    return socket.close()
  }
  throttle.count(address)
  socket.close(SOCKET_CLOSE.refused)
}

function nameOfDevice({ headers }: IncomingMessage): string {
  const { browser, os, platform } = Bowser.parse(headers['user-agent']?.slice(0, 500) || '?')
  return [platform.model ?? os.name, browser.name].filter(Boolean).join(' · ').slice(0, 60) || '?'
}

/** A device that leaves the network says nothing, and its feeds would pile up behind it. */
function dropWhenSilent(socket: WebSocket): void {
  let answered = true
  const timer = setInterval(() => {
    if (!answered) return socket.terminate()
    answered = false
    socket.ping()
  }, PING_MS)
  for (const sign of ['pong', 'message']) socket.on(sign, () => (answered = true))
  socket.on('close', () => clearInterval(timer))
}
