// Cordis's timer service. Every timer ends with the context that set it.
import type { Context } from '@deepseek-ai/cordis'
import type { Disposer } from '#sdk'

type Callback = (...args: unknown[]) => unknown
type Limited = Callback & { dispose: Disposer }

function after(ctx: Context, callback: Callback, delayMs: number): Disposer {
  const dispose = ctx.effect(() => {
    const id = setTimeout(() => (void dispose(), callback()), delayMs)
    return () => clearTimeout(id)
  })
  return dispose
}

function every(ctx: Context, callback: Callback, delayMs: number): Disposer {
  return ctx.effect(() => {
    const id = setInterval(callback, delayMs)
    return () => clearInterval(id)
  })
}

function sleep(ctx: Context, delayMs: number): Promise<unknown> {
  return new Promise((resolve) => after(ctx, resolve, delayMs))
}

async function* ticks(ctx: Context, delayMs: number): AsyncIterable<unknown> {
  for (;;) yield await sleep(ctx, delayMs)
}

/** A call takes the place of the one that is waiting, and runs after `wait()` milliseconds. */
function limited(ctx: Context, callback: Callback, wait: () => number): Limited {
  let cancel: Disposer | undefined
  const call = (...args: unknown[]): void => {
    void cancel?.()
    const delayMs = wait()
    if (delayMs > 0) cancel = after(ctx, () => callback(...args), delayMs)
    else callback(...args)
  }
  return Object.assign(call, { dispose: () => cancel?.() })
}

export const timer = {
  setTimeout: after,
  setInterval: every,
  timeout: (ctx: Context, first: Callback | number, delayMs: number): unknown =>
    typeof first === 'number' ? sleep(ctx, first) : after(ctx, first, delayMs),
  interval: (ctx: Context, first: Callback | number, delayMs: number): unknown =>
    typeof first === 'number' ? ticks(ctx, first) : every(ctx, first, delayMs),
  debounce: (ctx: Context, callback: Callback, delayMs: number): Limited => limited(ctx, callback, () => delayMs),
  throttle(ctx: Context, callback: Callback, delayMs: number): Limited {
    let last = 0
    const run: Callback = (...args) => ((last = Date.now()), callback(...args))
    return limited(ctx, run, () => last + delayMs - Date.now())
  },
}
