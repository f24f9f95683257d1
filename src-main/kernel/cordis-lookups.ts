// Cordis answers each `ctx.name` from scratch: an Error in case it fails, an event, and a new proxy around the service.
// This gives the same answers from memory. It relies on Cordis's internals, as sdk/shared/cordis-internals.ts does.
import { type Context, getTraceable, symbols, type Tracker } from '@deepseek-ai/cordis'

type Lookup = (target: Context, name: string | symbol, ctx: Context) => unknown
type Listener = (...args: unknown[]) => unknown

/** What one context has been given. */
interface Memory {
  members: Map<string, unknown>
  /** By service. */
  views: WeakMap<object, object>
}

/** Cordis's own services and their methods, which never change for a context. */
const OWN_SERVICES = new Set(['reflect', 'events', 'registry'])
const OWN_METHODS = new Set(['on', 'once', 'effect', 'provide', 'plugin', 'inject'])
/** These do not ask who calls them. */
const DISPATCHERS = new Set(['emit', 'parallel', 'serial', 'bail', 'waterfall'])

const memories = new WeakMap<Context, Memory>()
let isInstalled = false

/** For every context of this process, from now on. */
export function rememberLookups({ reflect }: Context): void {
  if (isInstalled) return
  isInstalled = true
  const { handler, prototype } = reflect.constructor as unknown as { handler: { get: Lookup }; prototype: object }
  handler.get = remembering(handler.get)
  Object.assign(prototype, { bind: bindListener })
}

function remembering(lookUp: Lookup): Lookup {
  function memberOf(root: Context, name: string, ctx: Context): unknown {
    if (OWN_SERVICES.has(name)) return viewOf(ctx, Reflect.get(root, name))
    if (OWN_METHODS.has(name)) return lookUp(root, name, ctx)
    if (DISPATCHERS.has(name)) return (Reflect.get(root.events, name) as Listener).bind(root.events)
    if (name !== 'get') return undefined
    return (service: string, strict?: boolean) => viewOf(ctx, ctx.reflect._getImpl(service, strict)?.value)
  }

  return (root, name, ctx) => {
    if (typeof name === 'symbol') return Reflect.get(root, name, ctx)
    // A new root has no services yet.
    if (name === 'fiber' || !root.logger) return lookUp(root, name, ctx)
    const { members } = memoryOf(ctx)
    const known = members.get(name)
    if (known) return known

    const { runtime, store } = ctx.fiber
    const injected = runtime && store && Object.hasOwn(store, name) ? store[name] : undefined
    if (injected && !(name in root) && !isRedirected(root, ctx)) return viewOf(ctx, injected.value)
    const member = memberOf(root, name, ctx)
    if (!member) return lookUp(root, name, ctx)
    members.set(name, member)
    return member
  }
}

/** A service works for its caller with its own injections, and a plugin may intercept lookups. */
function isRedirected(root: Context, ctx: Context): boolean {
  return Boolean(Reflect.get(ctx, symbols.shadow) ?? root.events._hooks['internal/get']?.length)
}

function memoryOf(ctx: Context): Memory {
  let memory = memories.get(ctx)
  if (!memory) memories.set(ctx, (memory = { members: new Map(), views: new WeakMap() }))
  return memory
}

/** A service whose `ctx` is its caller's. Any other value is given as Cordis gives it. */
function viewOf(ctx: Context, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return getTraceable(ctx, value)
  const tracker = Reflect.get(value, symbols.tracker) as Tracker | undefined
  if (!tracker?.noShadow || tracker.associate || tracker.property !== 'ctx') return getTraceable(ctx, value)
  const { views } = memoryOf(ctx)
  let view = views.get(value)
  if (!view) views.set(value, (view = plainView(ctx, value)))
  return view
}

function plainView(ctx: Context, service: object): object {
  return new Proxy(service, {
    get(target, name, view) {
      if (name === 'ctx') return ctx
      if (name === symbols.original) return target
      const value = Reflect.get(target, name, view) as { [symbols.tracker]?: Tracker } | undefined
      return typeof name === 'string' && value?.[symbols.tracker] ? viewOf(ctx, value) : value
    },
    set: (target, name, value, view) => name !== 'ctx' && Reflect.set(target, name, value, view),
  })
}

/** A service among a listener's arguments is seen from the listener's context. */
function bindListener(this: { ctx: Context }, listener: Listener): Listener {
  const { ctx } = this
  function bound(this: unknown, ...args: unknown[]): unknown {
    for (let index = 0; index < args.length; index++) args[index] = getTraceable(ctx, args[index])
    return listener.apply(getTraceable(ctx, this), args)
  }
  return Object.assign(bound, { [symbols.original]: listener })
}
