import { isLoopback } from '#sdk/features/proxy'
import { kernel } from './kernel.ts'

interface Fetched {
  url: string
  status: number
  statusText: string
  headers: [string, string][]
  /** Text where it is UTF-8, which spares the isolate the decoding. */
  body: string | Uint8Array
}

function entriesOf(headers: HeadersInit = []): unknown[] {
  return Symbol.iterator in headers ? [...headers] : Object.entries(headers)
}

/** The kernel makes the request, and reads the whole answer before this resolves. */
function send(url: string | URL, { method, headers, body, signal }: RequestInit = {}): Promise<Fetched> {
  const request = {
    url: String(url),
    method,
    headers: entriesOf(headers),
    body: body instanceof Uint8Array ? body : (body as string | null)?.toString(),
    signal: signal ?? undefined,
  }
  return kernel.call('fetch', request) as Promise<Fetched>
}

export async function fetch(url: string | URL, init?: RequestInit): Promise<object> {
  const { body: content, headers: received, ...head } = await send(url, init)
  const named = new Map(received)
  const text = async (): Promise<string> => (typeof content === 'string' ? content : new TextDecoder().decode(content))
  const bytes = async (): Promise<Uint8Array> =>
    typeof content === 'string' ? new TextEncoder().encode(content) : content
  return {
    ...head,
    ok: head.status >= 200 && head.status < 300,
    headers: Object.assign(new Map(received), { get: (name: string) => named.get(name.toLowerCase()) ?? null }),
    text,
    bytes,
    json: async (): Promise<unknown> => JSON.parse(await text()),
    arrayBuffer: async () => (await bytes()).buffer,
  }
}

/**
 * Node's own `fetch` streams, but it knows the sandbox's proxy only from Node 24, and this machine is out of its reach.
 * Those requests go through the kernel, which holds them to the same grant.
 */
export function fetchInNode(own: typeof globalThis.fetch): typeof globalThis.fetch {
  const knowsProxy = Number.parseInt(process.versions.node) >= 24
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input)
    if (!url.protocol.startsWith('http') || (knowsProxy && !isLoopback(url))) return own(input, init)
    const request = new Request(input, init)
    const { method, headers, signal } = request
    const sent = request.body && new Uint8Array(await request.arrayBuffer())
    const { body, ...head } = await send(url, { method, headers, signal, body: sent })
    return Object.defineProperty(new Response(body.length > 0 ? (body as BodyInit) : null, head), 'url', {
      value: head.url,
    })
  }
}
