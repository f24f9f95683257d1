import { type BirpcReturn, createBirpc } from 'birpc'
import { BridleError, codeOf } from '../errors.ts'
import type { Disposer } from '../registry.ts'
import type {
  ClientFunctions,
  InputOf,
  KernelFunctions,
  OutputOf,
  RpcChannel,
  RpcFailure,
  RpcFeeds,
  RpcMethods,
} from '../rpc.ts'

/** The client's end of the kernel's RPC. It outlives any one channel. */
export interface RpcClient {
  attach(channel: RpcChannel): void
  /** Fails the calls in flight with DISCONNECTED. Later calls wait for the next channel. */
  detach(): void
  /** Waits for a channel. Rejects with a BridleError: the kernel's own, or DISCONNECTED if it died meanwhile. */
  call<Name extends keyof RpcMethods>(name: Name, input: InputOf<RpcMethods[Name]>): Promise<OutputOf<RpcMethods[Name]>>
  /** Reopens on each new channel. Give `input` as a function if it moves on, like a cursor. */
  watch<Name extends keyof RpcFeeds>(
    name: Name,
    input: InputOf<RpcFeeds[Name]> | (() => InputOf<RpcFeeds[Name]>),
    onValue: (value: OutputOf<RpcFeeds[Name]>) => void,
    onError?: (error: BridleError) => void,
  ): Disposer
}

type Remote = BirpcReturn<KernelFunctions, ClientFunctions>

interface Watch {
  name: string
  input: unknown
  onValue(value: unknown): void
  onError?(error: BridleError): void
}

function toError({ code = 'FAILED', message }: RpcFailure): BridleError {
  return new BridleError(code, message)
}

/** For a call that does no harm twice: if its channel is lost, it is made again on the next. */
export async function untilAnswered<Answer>(call: () => Promise<Answer>): Promise<Answer> {
  try {
    return await call()
  } catch (error) {
    if (codeOf(error) === 'DISCONNECTED') return untilAnswered(call)
    throw error
  }
}

export function createRpcClient(): RpcClient {
  const watches = new Map<number, Watch>()
  const waiting: ((remote: Remote) => void)[] = []
  let remote: Remote | undefined
  let lastId = 0

  const callbacks: ClientFunctions = {
    push: (id, value) => watches.get(id)?.onValue(value),
    fail: (id, failure) => watches.get(id)?.onError?.(toError(failure)),
  }

  function open(id: number, { name, input }: Watch): void {
    void remote?.watch(id, name, typeof input === 'function' ? input() : input)
  }

  function detach(): void {
    void remote?.$rejectPendingCalls(({ reject }) =>
      reject(new BridleError('DISCONNECTED', 'The connection to the kernel was lost. Try again.')),
    )
    remote?.$close()
    remote = undefined
  }

  return {
    detach,

    attach(channel) {
      detach()
      const attached: Remote = createBirpc<KernelFunctions, ClientFunctions>(callbacks, {
        post: (message) => channel.post(message),
        on: (receive) => channel.listen((message) => remote === attached && receive(message)),
        eventNames: ['watch', 'unwatch'],
        timeout: -1,
      })
      remote = attached
      for (const [id, watch] of watches) open(id, watch)
      for (const resume of waiting.splice(0)) resume(attached)
    },

    async call(name, input) {
      const kernel = remote ?? (await new Promise<Remote>((resolve) => waiting.push(resolve)))
      const reply = await kernel.call(name, input)
      if ('failure' in reply) throw toError(reply.failure)
      return reply.value as never
    },

    watch(name, input, onValue, onError) {
      const id = ++lastId
      const watch: Watch = { name, input, onValue, onError }
      watches.set(id, watch)
      open(id, watch)
      return () => {
        if (watches.delete(id)) void remote?.unwatch(id)
      }
    },
  }
}
