// The services that a sandboxed plugin can inject. Each method is given the context of its caller.
import { type Context, Service } from '@deepseek-ai/cordis'
import type { CommandDefinition, Disposer, Panel, Projection, PromptPart, PromptText } from '#sdk'
import { foldEvent } from '#sdk/shared/folds'
import type { ScriptSetup } from '#sdk/shared/plugin-script'
import { fetch } from './fetch.ts'
import { files } from './files.ts'
import { attachments } from './images.ts'
import { kernel, register } from './kernel.ts'
import { acting } from './acting.ts'
import { llm } from './models.ts'
import type { GuestSession } from './sessions.ts'
import { createSettings } from './settings.ts'
import { skills } from './skills.ts'
import { openStore, storageDomain } from './stores.ts'
import { subagents } from './subagents.ts'
import { timer } from './timer.ts'
import { tools } from './tools.ts'
import { web } from './web.ts'

export type Method = (ctx: Context, ...args: never[]) => unknown

function promptPart(kind: string) {
  return (ctx: Context, { name, order, text }: PromptPart): Disposer =>
    register(
      ctx,
      kind,
      { name, order, text: typeof text === 'string' ? text : undefined },
      { text: text as PromptText },
    )
}

function openSession(_: Context, id: string): unknown {
  return kernel.ask('sessions.open', id)
}

function listAgents(): { id: string }[] {
  return kernel.ask('agents.list') as never
}

/** The plugin's own projections are folded here, over the events that it may see. */
function createProjections(): Record<string, Method> {
  const folds = new Map<
    string,
    { projection: Projection; progress: WeakMap<GuestSession, { state: never; applied: number }> }
  >()
  return {
    register: (ctx, projection: Projection) =>
      ctx.effect(() => {
        folds.set(projection.key, { projection, progress: new WeakMap() })
        return () => void folds.delete(projection.key)
      }),
    stateOf(_, session: GuestSession, key: string) {
      const fold = folds.get(key)
      if (!fold) return kernel.ask('session.state', session.id, key)
      const { events } = session
      const current = fold.progress.get(session) ?? { state: fold.projection.init() as never, applied: 0 }
      fold.progress.set(session, current)
      for (; current.applied < events.length; current.applied++)
        current.state = foldEvent(fold.projection, current.state, events[current.applied]!) as never
      return current.state
    },
  }
}

const SERVICES: Record<string, Record<string, Method>> = {
  tools,
  web,
  approval: {
    // Its own listeners may answer its own question.
    request: (ctx, request: { reason?: string }) =>
      ctx.waterfall(
        'approval/request',
        request as never,
        () => kernel.call('approval.ask', acting.current(), request.reason ?? '') as never,
      ),
  },
  commands: {
    register: (ctx, command: CommandDefinition) =>
      register(
        ctx,
        'command',
        { name: command.name, description: command.description },
        { handler: command.handler.bind(command) },
      ),
  },
  panels: {
    register: (ctx, { data, handle, onError: _, ...spec }: Panel) => register(ctx, 'panel', spec, { data, handle }),
    refresh: (_, name: string) => kernel.notify('panels.refresh', name),
  },
  skills,
  systemPrompt: {
    section: promptPart('section'),
    context: promptPart('context'),
    variable: (ctx, name: string, text: PromptText) => register(ctx, 'variable', { name }, { text }),
  },
  llm,
  timer,
  sessionProjections: createProjections(),
  storage: { open: (_, namespace: string) => openStore(namespace) },
  agents: {
    get: (_, id: string) => kernel.ask('agents.get', id),
    list: listAgents,
    roots: () => listAgents().filter(({ id }) => !kernel.ask('session.parent', id)),
  },
  sessions: { open: openSession, get: openSession, list: () => kernel.ask('sessions.list'), flush: async () => true },
}

function keyCalled(name: string): Promise<string | undefined> {
  return kernel.call('credentials.get', name) as Promise<string | undefined>
}

const credentials = {
  resolve: (name: string) => keyCalled(name).then((value) => value && { value, source: 'bridle' }),
  describe: (name: string) => keyCalled(name).then((value) => ({ configured: Boolean(value), writable: false })),
  set: (name: string) =>
    Promise.reject(new Error(`A plugin cannot store the key ${name}. The user can, with bridle auth set.`)),
}

/** `hasConfig` says whether the plugin has a schema for its options. */
export function provideServices(root: Context, { grants, options = {} }: ScriptSetup, hasConfig: boolean): void {
  const services = {
    ...SERVICES,
    ...(grants.settings && { settings: createSettings(options, hasConfig) }),
    ...(grants.subagents && { subagents }),
  }
  for (const [name, methods] of Object.entries(services)) {
    const service = new (class extends Service {})(root, name)
    for (const [key, method] of Object.entries(methods)) {
      Reflect.set(service, key, function (this: { ctx: Context }, ...args: never[]) {
        return method(this.ctx, ...args)
      })
    }
  }
  root.mixin('timer' as never, Object.keys(timer) as never)
  const plain = {
    fs: files,
    http: { fetch },
    credentials,
    storageDomain,
    ...(grants.attachments && { attachments }),
  }
  for (const [name, service] of Object.entries(plain)) root.provide(name, service)
}
