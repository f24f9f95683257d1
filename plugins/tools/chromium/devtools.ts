// The DevTools protocol over Chromium's pipe, where each message is JSON that ends in a zero byte.
import { EventEmitter } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js'
import { BridleError, type Disposer } from '#sdk'

type Commands = ProtocolMapping.Commands
type Events = ProtocolMapping.Events

interface Incoming {
  id?: number
  result?: unknown
  error?: { message: string }
  method?: string
  params?: unknown
  sessionId?: string
}

/** A page decides how long a message is, and the kernel has to parse it. */
const MAX_MESSAGE_BYTES = 48 * 1024 * 1024
const TOO_LARGE = 'The page’s answer is too large to take in.'

export class Connection {
  /** Settles with the reason when the browser is gone. */
  readonly ended = Promise.withResolvers<Error>()
  readonly browser: Target
  readonly events = new EventEmitter().setMaxListeners(0)
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown> & { sessionId?: string }>()
  private lastId = 0
  private failure?: Error

  constructor(
    private readonly input: Writable,
    output: Readable,
  ) {
    this.browser = new Target(this)
    let [pieces, length]: [Buffer[], number] = [[], 0]
    const take = (piece: Buffer): void => void ((length += piece.length) <= MAX_MESSAGE_BYTES && pieces.push(piece))
    output.on('data', (chunk: Buffer) => {
      let rest = chunk
      for (let end = rest.indexOf(0); end >= 0; end = rest.indexOf(0)) {
        take(rest.subarray(0, end))
        if (length <= MAX_MESSAGE_BYTES) this.receive(JSON.parse(Buffer.concat(pieces).toString()) as Incoming)
        else this.receive({ id: idIn(Buffer.concat(pieces, 32)), error: { message: TOO_LARGE } })
        ;[pieces, length, rest] = [[], 0, rest.subarray(end + 1)]
      }
      take(rest)
    })
    // The exit of the process says why.
    for (const stream of [input, output]) stream.on('error', () => undefined)
  }

  request(method: string, params: unknown, sessionId?: string): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure)
    const answer = Promise.withResolvers<unknown>()
    this.waiting.set(++this.lastId, { ...answer, sessionId })
    this.input.write(`${JSON.stringify({ id: this.lastId, method, params, sessionId })}\0`)
    return answer.promise
  }

  end(reason: Error): void {
    this.failure ??= reason
    for (const { reject } of this.waiting.values()) reject(this.failure)
    this.waiting.clear()
    this.ended.resolve(this.failure)
  }

  private receive({ id, result, error, method, params, sessionId = '' }: Incoming): void {
    const answer = this.waiting.get(id ?? 0)
    this.waiting.delete(id ?? 0)
    if (error) answer?.reject(new BridleError('PAGE_REFUSED', error.message))
    else answer?.resolve(result)
    if (method) this.events.emit(`${sessionId} ${method}`, params)
    if (method === 'Target.detachedFromTarget') this.forget((params as { sessionId: string }).sessionId)
  }

  /** A target that has gone answers nothing more. */
  private forget(gone: string): void {
    for (const name of this.events.eventNames()) if (String(name).startsWith(gone)) this.events.removeAllListeners(name)
    for (const [id, { sessionId }] of this.waiting)
      if (sessionId === gone) this.receive({ id, error: { message: 'That part of the page has gone.' } })
  }
}

function idIn(start: Buffer): number {
  return Number(/^\{"id":(\d+)/.exec(start.toString())?.[1])
}

/** The browser, a window, a frame of another site, or a worker. */
export class Target {
  constructor(
    readonly connection: Connection,
    readonly sessionId?: string,
  ) {}

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    return this.connection.request(method, params, this.sessionId) as Promise<Commands[Method]['returnType']>
  }

  /** For a command whose failure changes nothing, as when its target has just gone. */
  tell<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    this.send(method, ...params).catch(() => undefined)
  }

  on<Name extends keyof Events>(name: Name, listener: (params: Events[Name][0]) => void): Disposer {
    const key = `${this.sessionId ?? ''} ${name}`
    this.connection.events.on(key, listener)
    return () => void this.connection.events.off(key, listener)
  }
}
