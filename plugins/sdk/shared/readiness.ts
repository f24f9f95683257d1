import type { Context } from '@deepseek-ai/cordis'

/** By kernel: what is yet to start, or `ready` once that has. */
const kernels = new WeakMap<Context, Set<() => void> | 'ready'>()

/**
 * Calls `start` at `kernel/ready` or, in a plugin that is restarted later, at once. That event does not come again,
 * and a plugin that is restarted during it, to take the user's options, is too late to listen: the listener from
 * before the restart then calls the new `start`.
 */
export function whenReady(ctx: Context, start: () => void): void {
  const { root } = ctx
  const waiting = kernels.get(root) ?? new Set()
  if (waiting === 'ready') return start()
  kernels.set(root, waiting)
  ctx.effect(() => (waiting.add(start), () => void waiting.delete(start)))
  ctx.on('kernel/ready', () => {
    if (kernels.get(root) === 'ready') return
    kernels.set(root, 'ready')
    for (const each of waiting) each()
  })
}
