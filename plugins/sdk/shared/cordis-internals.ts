// What Bridle knows of Cordis beyond its documented API. Read this and kernel/cordis-lookups.ts when upgrading it.
import { type Context, type EventOptions, Fiber, type Hook, Service, symbols } from '@deepseek-ai/cordis'

/**
 * A service that reaches no other through `this.ctx`, which is simply its caller's context. Cordis then need not
 * derive a context for each call, which is most of the cost of one.
 */
export class PlainService extends Service {
  constructor(ctx: Context, name: string) {
    super(ctx, name)
    Object.assign(this, { [Service.tracker]: { property: 'ctx', noShadow: true } })
  }
}

const V8Error = Error as { stackTraceLimit?: number }
const STACK_FRAMES = V8Error.stackTraceLimit

/** Cordis makes an Error at each use of a context, in case that fails, and loading the plugins has thousands of uses. */
export async function withoutStacks<Result>(load: () => Promise<Result>): Promise<Result> {
  V8Error.stackTraceLimit = 0
  try {
    return await load()
  } finally {
    V8Error.stackTraceLimit = STACK_FRAMES
  }
}

const cordisEffect = Reflect.get(Fiber.prototype, 'effect') as (this: Fiber, ...args: unknown[]) => unknown

/**
 * Cordis keeps an Error with each effect, and its stack frames hold on to whatever was running. So a registration that
 * is made during a turn would keep that turn's agent in memory. After this, those Errors have no frames.
 */
export function dropEffectStacks(): void {
  function effect(this: Fiber, execute: () => unknown, label?: string): unknown {
    const frames = V8Error.stackTraceLimit
    V8Error.stackTraceLimit = 0
    try {
      return cordisEffect.call(this, () => ((V8Error.stackTraceLimit = frames), execute.call(this)), label)
    } finally {
      V8Error.stackTraceLimit = frames
    }
  }
  Object.assign(Fiber.prototype, { effect })
}

/** Cordis tells only whoever awaits an async effect that it failed, and hardly any plugin does. */
export function onEffectFailure(report: (error: unknown) => void): void {
  function effect(this: Fiber, execute: () => unknown, label?: string): unknown {
    const watched = (): unknown => {
      const result = execute.call(this)
      if (result instanceof Promise) result.catch(report)
      return result
    }
    return cordisEffect.call(this, watched, label)
  }
  Object.assign(Fiber.prototype, { effect })
}

/** A service or a listener without the wrapper that tells services who calls. Nothing may be registered through it. */
export function untracked<Value extends object>(service: Value): Value {
  return (Reflect.get(service, symbols.original) as Value | undefined) ?? service
}

/** The live table of listeners, by event. */
export function listenersOf(ctx: Context): Partial<Record<string, Hook[]>> {
  return ctx.events._hooks
}

export function providedServices({ reflect: { store } }: Context): { name: string; fiber: Fiber }[] {
  return Object.getOwnPropertySymbols(store).map((key) => store[key]!)
}

export function fibersOf(ctx: Context): Fiber[] {
  return [...ctx.registry.values()].flatMap((runtime) => [...runtime.fibers])
}

export function onFiberChange(ctx: Context, listener: (fiber: Fiber) => void): () => unknown {
  return ctx.on('internal/status', listener)
}

/** The service that a second provider was refused for, and the name of the first. */
export function rivalryIn(failure: string): { service: string; first: string } | undefined {
  const [, service, first = ''] = /^service "(.+)" has been registered at <(.+)>/.exec(failure) ?? []
  return service ? { service, first } : undefined
}

/** Takes over `ctx.on`, unless `register` gives nothing. */
export function interceptListeners(
  root: Context,
  register: (ctx: Context, event: string, listener: Hook['callback'], options: EventOptions) => unknown,
): void {
  root.on('internal/listener', function (event, listener, options) {
    if (typeof event !== 'string' || event.startsWith('internal/')) return
    return register(this, event, listener, options as unknown as EventOptions)
  })
}

/** Cordis runs listeners in the order of loading. This keeps them in the order of their ranks instead. */
export function orderListeners(root: Context, rankOf: (owner: Context) => number): void {
  const rank = (hook: Hook): number => (hook.prepend ? -1 : rankOf(hook.ctx))
  interceptListeners(root, (ctx, event, listener, options) => {
    const hooks = (listenersOf(root)[event] ??= [])
    const dispose = ctx.events.register(`ctx.on("${event}")`, hooks, listener, options)
    hooks.sort((a, b) => rank(a) - rank(b))
    return dispose
  })
}
