import { once } from 'node:events'
import { Agent, type IncomingMessage, request } from 'node:http'

/** An idle connection is dropped before the usual server drops it, at five seconds. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 }
/** A reader that stops at the last event of a stream is given this long for the rest, which saves the connection. */
const DRAIN_MS = 1000

const agents = new Map<string, Agent>()

async function agentFor(protocol: string): Promise<Agent> {
  const agent =
    agents.get(protocol) ?? new (protocol === 'https:' ? (await import('node:https')).Agent : Agent)(KEEP_ALIVE)
  agents.set(protocol, agent)
  return agent
}

/**
 * Posts text with Node's own HTTP client. Every step of a turn is such a request, and the runtime's `fetch` adds
 * milliseconds to each. It follows no redirect.
 */
export async function postText(url: URL, body: string, { headers, signal }: RequestInit): Promise<Response> {
  const outgoing = request(url, {
    method: 'POST',
    agent: await agentFor(url.protocol),
    headers: Object.fromEntries(new Headers(headers)),
    signal: signal ?? undefined,
  })
  const [incoming] = (await once(outgoing.end(body), 'response')) as [IncomingMessage]
  // From here on, a failure reaches the reader of the body.
  outgoing.on('error', () => {})
  const status = incoming.statusCode
  const received = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)])
  const stream = bodyOf(incoming)
  const response = new Response(status === 204 || status === 205 || status === 304 ? null : stream, {
    status,
    headers: received,
  })
  return Object.defineProperty(response, 'url', { value: url.href })
}

function bodyOf(incoming: IncomingMessage): ReadableStream<Uint8Array> {
  let wanted = true
  return new ReadableStream({
    start(controller) {
      incoming.on('data', (piece: Buffer) => wanted && controller.enqueue(piece))
      incoming.on('end', () => wanted && controller.close())
      incoming.on('error', (cause) => wanted && controller.error(new TypeError('terminated', { cause })))
    },
    cancel() {
      wanted = false
      if (!incoming.complete) setTimeout(() => incoming.destroy(), DRAIN_MS).unref()
    },
  })
}
