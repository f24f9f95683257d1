export const MAX_TIMER_DELAY_MS = 2 ** 31 - 1

/** A signal that aborts with `outer`, or when the time is up. It is meant for `using`. */
export function deadline(outer: AbortSignal | undefined, timeoutMs: number, code: string): object {
  const ending = new AbortController()
  const late = Object.assign(new Error(`It took more than ${timeoutMs} ms.`), { code })
  const timer = timeoutMs > 0 ? setTimeout(() => ending.abort(late), timeoutMs) : undefined
  if (outer?.aborted) ending.abort(outer.reason)
  outer?.addEventListener('abort', () => ending.abort(outer.reason))
  return { signal: ending.signal, [Symbol.dispose ?? Symbol.for('Symbol.dispose')]: () => clearTimeout(timer) }
}
