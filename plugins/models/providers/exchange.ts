import { setTimeout as sleep } from 'node:timers/promises'
import type { Http } from '#sdk'

const BODY_WAIT_MS = 500

/** What passed over HTTP in one request. Clients reduce a failure to a sentence, which is too little to classify it. */
export class Exchange {
  url?: string
  status?: number
  headers = new Headers()
  /** Why no response came. */
  error?: unknown
  private text?: Promise<string>

  constructor(private readonly http: Http) {}

  readonly fetch: typeof fetch = async (input, init) => {
    this.url = typeof input === 'object' && 'url' in input ? input.url : String(input)
    try {
      const response = await this.http.fetch(input, init)
      this.url = response.url || this.url
      this.saw(response.status, response.headers)
      if (!response.ok || !this.contentType.includes('event-stream'))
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

  saw(status: number, headers: HeadersInit): void {
    this.status = status
    this.headers = new Headers(headers)
  }

  get contentType(): string {
    return this.headers.get('content-type') ?? ''
  }

  /** The body of a response that was not a stream of events, or else nothing. */
  async body(): Promise<string> {
    return this.text ? Promise.race([this.text, sleep(BODY_WAIT_MS, '', { ref: false })]) : ''
  }
}
