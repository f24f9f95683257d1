import { readAddress, writeAddress } from '../address.ts'
import type { TransportEvents } from './transport.ts'

const TOKEN_KEY = 'bridle.token'
const WRONG_TOKEN = 4401
const FIRST_DELAY_MS = 250
const MAX_DELAY_MS = 5000

function tokenInAddress(): string | null {
  return readAddress('token')
}

/** Moves the token out of the address bar, where it would be bookmarked or shared, to this tab's own storage. */
function takeToken(): string | null {
  const token = tokenInAddress()
  if (token) {
    sessionStorage.setItem(TOKEN_KEY, token)
    writeAddress('token', undefined)
  }
  return sessionStorage.getItem(TOKEN_KEY)
}

/** A browser: a WebSocket to `bridle serve`, reopened with a growing delay. */
export function connectBySocket(events: TransportEvents): void {
  // A new link pasted into this tab differs only in its hash, which loads nothing by itself.
  addEventListener('hashchange', () => tokenInAddress() && location.reload())
  const token = takeToken()
  // A WebSocket throws on a subprotocol with other characters, as in a link that was copied badly.
  if (!token || !/^[\w-]+$/.test(token)) return events.refused()
  const protocols = ['bridle', token]
  let delay = FIRST_DELAY_MS

  function open(): void {
    const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/rpc`, protocols)
    socket.addEventListener('open', () => {
      delay = FIRST_DELAY_MS
      events.opened({
        post: (message) => socket.send(JSON.stringify(message)),
        listen: (receive) => socket.addEventListener('message', ({ data }) => receive(JSON.parse(data as string))),
      })
    })
    socket.addEventListener('close', ({ code }) => {
      if (code === WRONG_TOKEN) return events.refused()
      events.lost()
      setTimeout(open, delay)
      delay = Math.min(delay * 2, MAX_DELAY_MS)
    })
  }

  open()
}
