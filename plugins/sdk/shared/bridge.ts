// Calls between the kernel and foreign code. Both ends run this, one of them inside QuickJS.
import { BridleError, codeOf, messageOf } from '../errors.ts'
import type { BridgeMethods } from '../features/isolates.ts'

export const MAX_BRIDGE_CHARS = 32 * 1024 * 1024

/** Each message is one line of JSON. */
export interface BridgeLink {
  post(text: string): void
  /** The guest's end: posts a call, and holds up the thread until its reply is there. */
  ask?(text: string): string
  /** The kernel's end: replies to `ask`. */
  answer?(text: string): void
}

interface Failure {
  name: string
  message: string
  code?: string
  stack?: string
}

type Reply = [kind: 'done', id: number, value: unknown] | [kind: 'fail', id: number, failure: Failure]
type Message =
  | Reply
  | [kind: 'call', id: number, target: string | number, args: unknown[]]
  | [kind: 'abort', id: number]
type Cleanups = (() => void)[]

const NO_REPLY = 0
const BLOCKING = -1
const REFERENCE = '\0'

/** Stands for something that is not JSON. The other end makes it with its reviver for `kind`. */
export function reference(kind: string, data: unknown): object {
  return { [REFERENCE]: [kind, data] }
}

export class Bridge {
  readonly revivers = new Map<string, (data: never, cleanups: Cleanups) => unknown>([
    [
      'function',
      (id: number) =>
        (...args: unknown[]) =>
          this.request(id, args),
    ],
    ['signal', (id: number, cleanups) => this.adoptSignal(id, cleanups)],
    ['bytes', (text: string) => Uint8Array.from({ length: text.length }, (_, index) => text.charCodeAt(index))],
  ])
  private readonly methods = new Map<string | number, (...args: never[]) => unknown>()
  private readonly waiting = new Map<number, (reply: Reply) => void>()
  private readonly aborts = new Map<number, AbortController>()
  private lastId = 0
  private closed?: Failure

  constructor(private readonly link: BridgeLink) {}

  serve(methods: BridgeMethods): void {
    for (const [name, method] of Object.entries(methods)) this.methods.set(name, method)
  }

  call(method: string, ...args: unknown[]): Promise<unknown> {
    return this.request(method, args)
  }

  /** Only for JSON. */
  notify(method: string, ...args: unknown[]): void {
    if (!this.closed) this.link.post(JSON.stringify(['call', NO_REPLY, method, args]))
  }

  ask(method: string, ...args: unknown[]): unknown {
    return outcomeOf(this.decode(this.link.ask!(this.encode(['call', BLOCKING, method, args], [])), []) as Reply)
  }

  /** Throws if the text is no message. What it returns rejects if a notification fails, as nobody else would know. */
  receive(text: string): Promise<void> | undefined {
    const cleanups: Cleanups = []
    const message = this.decode(text, cleanups)
    if (message[0] === 'call') return this.run(message[1], message[2], message[3]).finally(() => runAll(cleanups))
    if (message[0] === 'abort') this.aborts.get(message[1])?.abort()
    else this.waiting.get(message[1])?.(message)
    return undefined
  }

  /** Every call that is waiting fails, and so does every later one. */
  close(reason: string): void {
    this.closed = { name: 'Error', code: 'GUEST_STOPPED', message: reason }
    for (const [id, settle] of this.waiting) settle(['fail', id, this.closed])
    for (const controller of this.aborts.values()) controller.abort()
  }

  private async request(target: string | number, args: unknown[]): Promise<unknown> {
    if (this.closed) throw errorOf(this.closed)
    const id = ++this.lastId
    const cleanups: Cleanups = [() => this.waiting.delete(id)]
    try {
      const text = this.encode(['call', id, target, args], cleanups)
      const reply = new Promise<Reply>((resolve) => this.waiting.set(id, resolve))
      this.link.post(text)
      return outcomeOf(await reply)
    } finally {
      runAll(cleanups)
    }
  }

  private async run(id: number, target: string | number, args: unknown[]): Promise<void> {
    let text: string
    try {
      const method = this.methods.get(target)
      if (!method)
        throw new Error(
          typeof target === 'number' ? 'The call that passed this function is over.' : `There is no method ${target}.`,
        )
      const value = await method(...(args as never[]))
      if (id === NO_REPLY) return
      text = this.encode(value === undefined ? ['done', id] : ['done', id, value])
    } catch (error) {
      if (id === NO_REPLY) throw error
      text = JSON.stringify(['fail', id, failureOf(error, Boolean(this.link.ask))])
    }
    if (this.closed) return
    if (id === BLOCKING) this.link.answer?.(text)
    else this.link.post(text)
  }

  /** Without `cleanups`, as in a result, functions are left out the way JSON leaves them out. */
  private encode(message: unknown[], cleanups?: Cleanups): string {
    const replace = (value: unknown): unknown => {
      if (value instanceof Uint8Array)
        return reference('bytes', Array.from(value, (byte) => String.fromCharCode(byte)).join(''))
      if (cleanups && value instanceof AbortSignal) return reference('signal', this.lendSignal(value, cleanups))
      if (!cleanups || typeof value !== 'function') return value
      const id = ++this.lastId
      this.methods.set(id, value as () => unknown)
      cleanups.push(() => this.methods.delete(id))
      return reference('function', id)
    }
    // The holder has the value as it was before its `toJSON`, which a Buffer has.
    const text = JSON.stringify(message, function (this: Record<string, unknown>, key, value: unknown) {
      if (typeof value !== 'object' && typeof value !== 'function') return value
      return replace(this[key] instanceof Uint8Array ? this[key] : value)
    })
    if (text.length > MAX_BRIDGE_CHARS)
      throw new Error(`A message of ${text.length} characters is over the bridge's limit of ${MAX_BRIDGE_CHARS}.`)
    return text
  }

  private decode(text: string, cleanups: Cleanups): Message {
    const revive = (_: string, value: { [REFERENCE]?: [string, never] } | null): unknown => {
      const found = value?.[REFERENCE]
      const reviver = found && this.revivers.get(found[0])
      return reviver ? reviver(found[1], cleanups) : value
    }
    return JSON.parse(text, text.includes('"\\u0000"') ? revive : undefined) as Message
  }

  /** The id is 0 if it has aborted already. */
  private lendSignal(signal: AbortSignal, cleanups: Cleanups): number {
    if (signal.aborted) return 0
    const id = ++this.lastId
    const tell = (): void => this.link.post(JSON.stringify(['abort', id]))
    signal.addEventListener('abort', tell)
    cleanups.push(() => signal.removeEventListener('abort', tell))
    return id
  }

  private adoptSignal(id: number, cleanups: Cleanups): AbortSignal {
    const controller = new AbortController()
    if (id === 0) controller.abort()
    this.aborts.set(id, controller)
    cleanups.push(() => this.aborts.delete(id))
    return controller.signal
  }
}

function runAll(cleanups: Cleanups): void {
  for (const cleanup of cleanups) cleanup()
}

/** The kernel's stack is no business of the guest's. */
function failureOf(error: unknown, withStack: boolean): Failure {
  const { name = 'Error', stack } = error instanceof Error ? error : ({} as Partial<Error>)
  return { name, message: messageOf(error), code: codeOf(error), stack: withStack ? stack : undefined }
}

function errorOf(failure: Failure): Error {
  const { name, message, code, stack } = Object(failure) as Failure
  const error = typeof code === 'string' ? new BridleError(code, message) : new Error(message)
  return Object.assign(error, typeof name === 'string' && { name }, typeof stack === 'string' && { stack })
}

function outcomeOf([kind, , outcome]: Reply): unknown {
  if (kind === 'fail') throw errorOf(outcome)
  return outcome
}
