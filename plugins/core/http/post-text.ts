import { once } from 'node:events'
import { Agent, type ClientRequest, type IncomingMessage, request } from 'node:http'
import { pipeline } from 'node:stream'
import { codeOf, type PostBody, type TextPost, type TextResponse } from '#sdk'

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

function write(outgoing: ClientRequest, body: PostBody): ClientRequest {
  if (typeof body === 'string') return outgoing.end(body)
  const parts = body.map((part) => (typeof part === 'string' ? Buffer.from(part) : part))
  outgoing.setHeader(
    'content-length',
    parts.reduce((sum, part) => sum + ('read' in part ? part.bytes : part.length), 0),
  )
  if (parts.every((part) => part instanceof Uint8Array)) {
    for (const part of parts) outgoing.write(part)
    return outgoing.end()
  }
  function* pieces(): Generator<string | Uint8Array> {
    for (const part of parts) yield* 'read' in part ? part.read() : [part]
  }
  // A failure ends the request, and is reported as its own.
  return pipeline(pieces(), outgoing, () => {})
}

async function send(url: URL, post: TextPost): Promise<IncomingMessage> {
  const { body, headers, signal } = post
  const outgoing = request(url, { method: 'POST', agent: await agentFor(url.protocol), headers, signal })
  try {
    const [incoming] = (await once(write(outgoing, body), 'response')) as [IncomingMessage]
    // From here on, a failure reaches the reader of the body.
    outgoing.on('error', () => {})
    return incoming
  } catch (error) {
    // A server may close a kept connection just as it is used again. llama.cpp does, and is not down.
    if (outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '')) return send(url, post)
    throw error
  }
}

/**
 * Posts text with Node's own HTTP client. Every step of a turn is such a request, and the runtime's `fetch` adds
 * milliseconds to each. Gives nothing for a redirect: that request has done nothing yet, and `fetch` knows the rules
 * for following it.
 */
export async function postText(address: string, post: TextPost): Promise<IncomingMessage | undefined> {
  const incoming = await send(new URL(address), post)
  if (incoming.statusCode! < 300 || incoming.statusCode! >= 400) return incoming
  release(incoming)
  return undefined
}

export function asText(url: string, incoming: IncomingMessage): TextResponse {
  return { url, status: incoming.statusCode!, headers: headersOf(incoming), text: textOf(incoming) }
}

export function asResponse(url: string, incoming: IncomingMessage): Response {
  const status = incoming.statusCode
  const stream = bodyOf(incoming)
  const response = new Response(status === 204 || status === 205 ? null : stream, {
    status,
    headers: headersOf(incoming),
  })
  return Object.defineProperty(response, 'url', { value: url })
}

function headersOf({ headers }: IncomingMessage): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]))
}

function release(incoming: IncomingMessage): void {
  incoming.resume()
  if (!incoming.complete) setTimeout(() => incoming.destroy(), DRAIN_MS).unref()
}

async function* textOf(incoming: IncomingMessage): AsyncGenerator<string> {
  try {
    yield* incoming.setEncoding('utf8').iterator({ destroyOnReturn: false })
  } catch (cause) {
    throw new TypeError('terminated', { cause })
  } finally {
    release(incoming)
  }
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
      release(incoming)
    },
  })
}
