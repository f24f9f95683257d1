import type { Context, EventOptions, Hook } from '@deepseek-ai/cordis'
import { rowOf } from '#sdk'

function rank(hook: Hook): number {
  return hook.prepend ? -1 : rowOf(hook.ctx).index
}

/** Cordis runs listeners in the order of loading. This keeps them in the order of the profile's rows instead. */
export function orderListenersByRow(root: Context): void {
  root.on('internal/listener', function (name, listener, options) {
    if (name.startsWith('internal/')) return
    const hooks = (root.events._hooks[name] ??= [])
    const dispose = this.events.register(`ctx.on("${name}")`, hooks, listener, options as unknown as EventOptions)
    hooks.sort((a, b) => rank(a) - rank(b))
    return dispose
  })
}
