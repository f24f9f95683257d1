// What lets a browser in: the token of a link, for this tab alone, or that of a paired device.
import { PAIRING_PREFIX, SOCKET_CLOSE } from '#sdk'
import { readAddress, writeAddress } from '../address.ts'

const KEY = 'bridle.token'

export type PairingFailure = 'wrongCode' | 'throttled' | 'unreachable'

export function openSocket(offered: string): WebSocket {
  return new WebSocket(`${location.origin.replace(/^http/, 'ws')}/rpc`, ['bridle', offered])
}

/** Moves a link's token out of the address bar, where it would be bookmarked or shared. */
export function takeToken(): string | undefined {
  const linked = readAddress('token')
  if (linked) sessionStorage.setItem(KEY, linked)
  writeAddress('token', undefined)
  const token = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? ''
  // A WebSocket throws on a subprotocol with other characters, as in a link that was copied badly.
  return /^[\w-]+$/.test(token) && !readAddress('pair') ? token : undefined
}

/** Only the one that was refused: a stale link is no reason to unpair the device. */
export function forgetToken(): void {
  ;(sessionStorage.getItem(KEY) ? sessionStorage : localStorage).removeItem(KEY)
}

/** Trades a code, as it was typed, for this device's token. */
export function pair(typed: string): Promise<PairingFailure | undefined> {
  const socket = openSocket(PAIRING_PREFIX + typed.normalize('NFKC').replaceAll(/\D/g, ''))
  return new Promise((resolve) => {
    socket.addEventListener('message', ({ data }) => {
      localStorage.setItem(KEY, (JSON.parse(data as string) as { token: string }).token)
      sessionStorage.removeItem(KEY)
      resolve(undefined)
    })
    socket.addEventListener('close', ({ code }) => {
      if (code === SOCKET_CLOSE.throttled) return resolve('throttled')
      resolve(code === SOCKET_CLOSE.refused ? 'wrongCode' : 'unreachable')
    })
  })
}
