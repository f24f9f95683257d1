import type { Agent, Awaitable } from '#sdk'
import type { Access } from './access.ts'
import type { Invoke } from './registrations.ts'
import { describeThrow } from './source-places.ts'

interface Rules<Value> {
  /** Makes an outcome of what the guest returned. `seen` is what the rest of the waterfall gave, if the guest asked. */
  merge(own: unknown, inner: () => Promise<Value>, seen: Value | undefined): Awaitable<NoInfer<Value>>
  /** A failure is passed on, and the plugin stays: stopping it would let the next call through unchecked. */
  failsClosed?: boolean
}

/** One listener of a guest's. */
export class Hook {
  constructor(
    private readonly access: Access,
    private readonly event: string,
    readonly invoke: Invoke,
  ) {}

  /** For a fact: nobody waits. */
  tell(...args: unknown[]): void {
    this.invoke('listener', ...args).catch((error: unknown) => this.fail(error))
  }

  /** Puts it around the rest of a waterfall, which runs at most once, and runs without it if it fails or has no word. */
  async wrap<Value>(
    payload: { agent: Agent; signal: AbortSignal },
    more: unknown[],
    next: () => Promise<Value>,
    { merge, failsClosed }: Rules<Value>,
  ): Promise<Value> {
    const { access } = this
    let running: Promise<Value> | undefined
    const inner = (): Promise<Value> => (running ??= Promise.resolve().then(next))
    const cancelled = Promise.withResolvers<never>()
    const cancel = (): void => cancelled.reject(payload.signal.reason)
    payload.signal.addEventListener('abort', cancel)
    try {
      const answer = access.timed(this.event, (offTheClock) =>
        this.invoke('listener', access.hand(payload), ...more, () => offTheClock(inner())),
      )
      const own = await Promise.race([answer, cancelled.promise])
      const seen = await running
      const unchanged = own === undefined || own === null || JSON.stringify(own) === JSON.stringify(seen)
      return await (unchanged ? inner() : merge(own, inner, seen))
    } catch (error) {
      // What the rest of the waterfall threw is not the guest's doing.
      await running
      if (failsClosed) throw error
      if (!payload.signal.aborted) this.fail(error)
      return await inner()
    } finally {
      payload.signal.removeEventListener('abort', cancel)
    }
  }

  private fail(error: unknown): void {
    if (this.access.open) this.access.plugin.fail(`Its listener of ${this.event} failed: ${describeThrow(error)}`)
  }
}
