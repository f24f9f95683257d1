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
export async function fetch(url: string | URL, { method, headers, body, signal }: RequestInit = {}): Promise<object> {
  const request = {
    url: String(url),
    method,
    headers: entriesOf(headers),
    body: body instanceof Uint8Array ? body : (body as string | null)?.toString(),
    signal: signal ?? undefined,
  }
  const { body: content, headers: received, ...head } = (await kernel.call('fetch', request)) as Fetched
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
