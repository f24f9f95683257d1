import type { Context } from '@deepseek-ai/cordis'
import type { Bridge } from '#sdk/shared/bridge'
import type { Disposer } from '#sdk/registry'
import { activity } from './status.ts'

type Members = Record<string, ((...args: never[]) => unknown) | undefined>

export const kernel = Reflect.get(globalThis, 'kernel') as Bridge

/** Whether the plugin was written for dsh. */
export const dialect = { dsh: false }

/** The workspaces that it has heard of. */
export const folders = new Set<string>()

/** On a context, the id of the one agent that its registrations affect. */
export const SCOPE = Symbol('scope')

/** On a context, the key of the one preset that its registrations belong to. */
export const PRESET = Symbol('preset')

const registered = new Map<number, Members>()
let lastKey = 0

/** Has the kernel register a stand-in, which calls back into `members`. It throws what the kernel objects to. */
export function register(ctx: Context, kind: string, spec: object, members: Members): Disposer {
  return ctx.effect(() => {
    const key = ++lastKey
    const preset = (Reflect.get(ctx, PRESET) as { id: string } | undefined)?.id
    kernel.ask('register', { key, kind, scope: Reflect.get(ctx, SCOPE) as unknown, preset, spec })
    registered.set(key, members)
    activity.registered.set(key, 'event' in spec ? String(spec.event) : kind)
    activity.onChange()
    return () => {
      registered.delete(key)
      activity.registered.delete(key)
      kernel.notify('unregister', key)
    }
  })
}

/** A call may cross with the word that its registration is gone. */
export function callMember(key: number, member: string, args: unknown[]): unknown {
  return registered.get(key)?.[member]?.(...(args as never[]))
}
