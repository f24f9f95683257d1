import { createBirpc } from 'birpc'
import type { z } from 'zod'
import {
  BridleError,
  type ClientFunctions,
  codeOf,
  type Disposer,
  type FeedSink,
  type KernelFunctions,
  messageOf,
  type RpcChannel,
  type RpcFailure,
} from '#sdk'

export interface Method {
  input: z.ZodType
  handle(input: unknown): unknown
}

export interface Feed {
  input: z.ZodType
  open(input: unknown, sink: FeedSink<unknown>): Disposer | Disposer[]
}

interface Tables {
  methods: Map<string, Method>
  feeds: Map<string, Feed>
  /** Starts what has to be loaded before this name is looked up. */
  loadsFor(this: void, name: string): Promise<void>[]
}

/** Birpc's message: the function, and its arguments. */
interface Request {
  m: keyof KernelFunctions
  a: unknown[]
}

function toFailure(error: unknown): RpcFailure {
  return { message: messageOf(error), code: codeOf(error) }
}

function lookUp<Entry extends Method | Feed>(
  table: Map<string, Entry>,
  name: string,
  input: unknown,
): [Entry, unknown] {
  const entry = table.get(name)
  if (!entry) throw new BridleError('NO_SUCH_METHOD', `No plugin serves "${name}".`)
  const parsed = entry.input.safeParse(input)
  if (parsed.success) return [entry, parsed.data]
  const { path, message } = parsed.error.issues[0]!
  throw new BridleError('BAD_INPUT', path.length > 0 ? `${path.join('.')}: ${message}` : message)
}

/** Answers one client, checking each input against its schema. The disposer closes all its feeds. */
export function serveClient(channel: RpcChannel, { methods, feeds, loadsFor }: Tables): Disposer {
  const watching = new Map<number, AbortController>()
  let heldUp: Promise<void> | undefined

  const functions: KernelFunctions = {
    async call(name, input) {
      try {
        const [method, checked] = lookUp(methods, name, input)
        return { value: await method.handle(checked) }
      } catch (error) {
        return { failure: toFailure(error) }
      }
    },

    watch(id, name, input) {
      functions.unwatch(id)
      const abort = new AbortController()
      const { signal } = abort
      watching.set(id, abort)
      const sink: FeedSink<unknown> = {
        signal,
        push: (value) => void (signal.aborted || client.push(id, value)),
        fail: (error) => void (signal.aborted || client.fail(id, toFailure(error))),
      }
      try {
        const [feed, checked] = lookUp(feeds, name, input)
        for (const dispose of [feed.open(checked, sink)].flat()) signal.addEventListener('abort', () => dispose())
      } catch (error) {
        sink.fail(error)
      }
    },

    unwatch(id) {
      watching.get(id)?.abort()
      watching.delete(id)
    },
  }

  const client = createBirpc<ClientFunctions, KernelFunctions>(functions, {
    post: (message) => channel.post(message),
    on: (receive) => channel.listen((message) => isRequest(message) && inOrder(message, receive)),
    eventNames: ['push', 'fail'],
  })

  /** A request that waits for its plugin to load holds up those after it, which may count on its effect. */
  function inOrder(request: Request, receive: (request: Request) => void): void {
    const name = request.a[request.m === 'watch' ? 1 : 0]
    const loads = typeof name === 'string' ? loadsFor(name) : []
    if (!heldUp && loads.length === 0) return receive(request)
    const turn = Promise.all([heldUp, ...loads]).then(() => {
      if (heldUp === turn) heldUp = undefined
      if (!client.$closed) receive(request)
    })
    heldUp = turn
  }

  function isRequest(message: unknown): message is Request {
    const { t, m, a } = Object(message) as Record<string, unknown>
    return !client.$closed && t === 'q' && typeof m === 'string' && Object.hasOwn(functions, m) && Array.isArray(a)
  }

  return () => {
    for (const id of watching.keys()) functions.unwatch(id)
    client.$close()
  }
}
