type Listener = (event: { type: 'abort' }) => void

function named(name: string, message: string): Error {
  return Object.assign(new Error(message), { name })
}

export class AbortSignal {
  aborted = false
  reason: unknown
  onabort?: Listener
  private readonly listeners = new Set<Listener>()

  static timeout(delayMs: number): AbortSignal {
    const signal = new AbortSignal()
    setTimeout(() => signal.fire(named('TimeoutError', 'The operation timed out.')), delayMs)
    return signal
  }

  static any(sources: AbortSignal[]): AbortSignal {
    const signal = new AbortSignal()
    for (const source of sources) {
      if (source.aborted) signal.fire(source.reason)
      source.addEventListener('abort', () => signal.fire(source.reason))
    }
    return signal
  }

  addEventListener(_: 'abort', listener: Listener): void {
    this.listeners.add(listener)
  }

  removeEventListener(_: 'abort', listener: Listener): void {
    this.listeners.delete(listener)
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason
  }

  fire(reason: unknown): void {
    if (this.aborted) return
    this.aborted = true
    this.reason = reason
    for (const listener of [this.onabort, ...this.listeners]) listener?.({ type: 'abort' })
  }
}

export class AbortController {
  readonly signal = new AbortSignal()

  abort(reason: unknown = named('AbortError', 'The operation was aborted.')): void {
    this.signal.fire(reason)
  }
}
