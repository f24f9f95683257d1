import type { Context } from '@deepseek-ai/cordis'
import type { Bridge } from '#sdk/shared/bridge'
import type { Disposer } from '#sdk/registry'

type Members = Record<string, ((...args: never[]) => unknown) | undefined>

export const kernel = Reflect.get(globalThis, 'kernel') as Bridge

/** On a context, the id of the one agent that its registrations affect. */
export const SCOPE = Symbol('scope')

const registered = new Map<number, Members>()
let lastKey = 0

/** Has the kernel register a stand-in, which calls back into `members`. It throws what the kernel objects to. */
export function register(ctx: Context, kind: string, spec: object, members: Members): Disposer {
  return ctx.effect(() => {
    const key = ++lastKey
    kernel.ask('register', { key, kind, scope: Reflect.get(ctx, SCOPE) as unknown, spec })
    registered.set(key, members)
    return () => {
      registered.delete(key)
      kernel.notify('unregister', key)
    }
  })
}

kernel.serve({
  // A call may cross with the word that its registration is gone.
  invoke: (key: number, member: string, ...args: never[]) => registered.get(key)?.[member]?.(...args),
})
