import type { z } from 'zod'
import type { Awaitable, ChangeSource, Context, Disposer, FeedSink, Rpc, RpcChannel } from '#sdk'
import { PlainService } from '#sdk/shared'
import { type Feed, type Method, serveClient } from './connection.ts'

export const name = 'rpc'

class RpcRegistry extends PlainService {
  private readonly methods = new Map<string, Method>()
  private readonly feeds = new Map<string, Feed>()
  private readonly unloaded = new Set<{ namespace: string; load(): Promise<void> }>()

  method(method: string, input: z.ZodType, handle: Method['handle']): Disposer {
    return this.claim(this.methods, method, { input, handle })
  }

  feed(feed: string, input: z.ZodType, open: Feed['open']): Disposer {
    return this.claim(this.feeds, feed, { input, open })
  }

  state(
    feed: string,
    input: z.ZodType,
    read: (input: unknown) => Awaitable<unknown>,
    ...changes: ChangeSource<unknown>[]
  ): Disposer {
    const { ctx } = this
    return this.feed(feed, input, (value, sink) => {
      const refresh = followState(() => read(value), sink)
      return changes.flatMap((source) =>
        typeof source === 'function' ? source(refresh, value) : ctx.on(source, refresh),
      )
    })
  }

  onDemand(namespace: string, register: () => Promise<void>): Disposer {
    const { ctx, unloaded } = this
    let loading: Promise<void> | undefined
    const load = (): Promise<void> =>
      (loading ??= register()
        .catch((error: unknown) => ctx.logger.error(error))
        .then(() => void unloaded.delete(entry)))
    const entry = { namespace, load }
    return ctx.effect(() => (unloaded.add(entry), () => void unloaded.delete(entry)))
  }

  accept(channel: RpcChannel): Disposer {
    const { methods, feeds, unloaded } = this
    const loadsFor = (wanted: string): Promise<void>[] =>
      [...unloaded].filter(({ namespace }) => wanted.startsWith(`${namespace}.`)).map((each) => each.load())
    return this.ctx.effect(() => serveClient(channel, { methods, feeds, loadsFor }))
  }

  private claim<Entry>(table: Map<string, Entry>, key: string, entry: Entry): Disposer {
    if (table.has(key)) throw new Error(`The RPC name "${key}" is taken.`)
    return this.ctx.effect(() => {
      table.set(key, entry)
      return () => void table.delete(key)
    })
  }
}

/** Reads now, and returns the way to ask for another read. Reads never overlap, and a burst of changes costs one. */
function followState(read: () => Awaitable<unknown>, sink: FeedSink<unknown>): () => void {
  let sent: string | undefined
  let queue = Promise.resolve()
  let queued = false

  async function publish(): Promise<void> {
    queued = false
    if (sink.signal.aborted) return
    try {
      const value = await read()
      const text = JSON.stringify([value])
      if (text !== sent) sink.push(value)
      sent = text
    } catch (error) {
      sent = undefined
      sink.fail(error)
    }
  }

  function refresh(): void {
    if (!queued) queue = queue.then(publish)
    queued = true
  }

  refresh()
  return refresh
}

export function apply(ctx: Context): void {
  // The names are checked where they are registered. Here they are only strings.
  new RpcRegistry(ctx, 'rpc') satisfies Record<keyof Rpc, unknown>
}
