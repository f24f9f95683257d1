import { setTimeout as sleep } from 'node:timers/promises'
import type { Http, TextPost } from '#sdk'

const BODY_WAIT_MS = 500
const MAX_KEPT_CHARS = 100_000
/** A comment, Anthropic's ping, or blank lines. */
const KEEP_ALIVE = /(^|\n)(:|event: ?ping\b)|^\s+$/

/** What passed over HTTP in one request. Clients reduce a failure to a sentence, which is too little to classify it. */
export class Exchange {
  url?: string
  status?: number
  /** By lower-case name. */
  headers: Record<string, string | undefined> = {}
  /** Why no response came. */
  error?: unknown
  onKeepAlive?: () => void
  private text?: Promise<string>

  constructor(private readonly http: Http) {}

  readonly fetch: typeof fetch = async (input, init) => {
    this.url = typeof input === 'object' && 'url' in input ? input.url : String(input)
    try {
      const response = await this.http.fetch(input, init)
      this.url = response.url || this.url
      this.saw(response.status, Object.fromEntries(response.headers))
      if (response.ok && this.contentType.includes('event-stream')) return this.overheard(response)
      this.text = response
        .clone()
        .text()
        .catch(() => '')
      return response
    } catch (error) {
      this.error = error
      throw error
    }
  }

  /** The text of the response, as it comes. Throws that of a response whose status is not a success. */
  async *post(url: string, request: TextPost): AsyncGenerator<string> {
    this.url = url
    const response = await this.http.post(url, request).catch((error: unknown) => {
      throw (this.error = error)
    })
    this.url = response.url
    this.saw(response.status, response.headers)
    const hasFailed = response.status >= 300
    const isKept = hasFailed || !this.contentType.includes('event-stream')
    let kept = ''
    for await (const piece of response.text) {
      if (isKept && kept.length < MAX_KEPT_CHARS) this.text = Promise.resolve((kept += piece))
      this.hear(piece)
      if (!hasFailed) yield piece
      else if (kept.length >= MAX_KEPT_CHARS) break
    }
    if (hasFailed) throw new Error(kept.trim() || 'no reason was given')
  }

  /** Clients drop keep-alives without a word, so the stream is read on its way to them. */
  private overheard(response: Response): Response {
    const reader = response.body?.getReader()
    if (!reader) return response
    // Piping through a transform would take three streams.
    const body = new ReadableStream<Uint8Array>({
      pull: async (onward) => {
        const { done, value } = await reader.read()
        if (done) return onward.close()
        this.hear(Buffer.from(value).toString('latin1'))
        onward.enqueue(value)
      },
      cancel: (reason) => reader.cancel(reason),
    })
    return new Response(body, { status: response.status, headers: this.headers as Record<string, string> })
  }

  private hear(piece: string): void {
    if (KEEP_ALIVE.test(piece)) this.onKeepAlive?.()
  }

  saw(status: number, headers: Record<string, string>): void {
    this.status = status
    this.headers = headers
  }

  get contentType(): string {
    return this.headers['content-type'] ?? ''
  }

  /** The body of a response that was not a stream of events, or else nothing. */
  async body(): Promise<string> {
    return this.text ? Promise.race([this.text, sleep(BODY_WAIT_MS, '', { ref: false })]) : ''
  }
}
