import { SOCKET_CLOSE } from '#sdk'
import { readAddress } from '../address.ts'
import { forgetToken, openSocket, takeToken } from './token.ts'
import type { TransportEvents } from './transport.ts'

const FIRST_DELAY_MS = 250
const MAX_DELAY_MS = 5000
/** A link that dies on the way closes nothing. After two silent periods the kernel is asked, and after four given up. */
const WATCH_MS = 10_000

/** A browser: a WebSocket to the kernel, reopened with a growing delay. `probe` asks for any answer. */
export function connectBySocket(events: TransportEvents, probe: () => void): void {
  // A new link pasted into this tab differs only in its hash, which loads nothing by itself.
  addEventListener('hashchange', () => (readAddress('token') ?? readAddress('pair')) && location.reload())
  const token = takeToken()
  if (!token) return events.refused()
  let delay = FIRST_DELAY_MS
  let wasOpen = false

  function open(offered: string): void {
    const socket = openSocket(offered)
    const over = new AbortController()
    const { signal } = over
    let silences = 0
    let unsent = 0
    const watchdog = setInterval(() => {
      // A large message that is still getting out holds up the question, and shows that the link lives.
      if (socket.bufferedAmount < unsent) silences = 0
      unsent = socket.bufferedAmount
      if (++silences === 2) probe()
      if (silences === 4) end()
    }, WATCH_MS)

    function end(code?: number): void {
      over.abort()
      clearInterval(watchdog)
      socket.close()
      if (code === SOCKET_CLOSE.refused || code === SOCKET_CLOSE.throttled) {
        forgetToken()
        return events.refused()
      }
      events.lost()
      setTimeout(open, delay, offered)
      delay = Math.min(delay * 2, MAX_DELAY_MS)
    }

    function begin(): void {
      // Under `npm run dev`, the server comes back with a new build.
      if (wasOpen && offered.startsWith('dev-')) return location.reload()
      wasOpen = true
      delay = FIRST_DELAY_MS
      events.opened({
        post: (message) => socket.send(JSON.stringify(message)),
        listen: (receive) =>
          socket.addEventListener('message', ({ data }) => receive(JSON.parse(data as string)), { signal }),
      })
    }

    socket.addEventListener('open', begin, { signal })
    socket.addEventListener('message', () => (silences = 0), { signal })
    socket.addEventListener('close', ({ code }) => end(code), { signal })
  }

  open(token)
}
