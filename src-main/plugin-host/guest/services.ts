// The services that a sandboxed plugin can inject. Each method is given the context of its caller.
import { type Context, Service } from '@deepseek-ai/cordis'
import {
  type CommandDefinition,
  type Disposer,
  type GenerateOptions,
  type JsonObject,
  type LlmAdapter,
  type Panel,
  type Projection,
  type PromptPart,
  type PromptText,
  type Skill,
  type Store,
  type StreamChunk,
  type ToolDefinition,
  type ToolExecution,
  type ToolGuard,
  type ToolResult,
} from '#sdk'
import { foldEvent } from '#sdk/shared/folds'
import { textOf } from '#sdk/messages'
import { fetch } from './fetch.ts'
import { files } from './files.ts'
import { kernel, register } from './kernel.ts'
import type { GuestSession } from './sessions.ts'
import { drain, type Emit, pour } from './streams.ts'
import { timer } from './timer.ts'

type Method = (ctx: Context, ...args: never[]) => unknown

/** The validator needs `URL`, which takes longer to set up than all the rest of an isolate. */
async function findFaults(schema: JsonObject, value: unknown): Promise<string | undefined> {
  return (await import('#sdk/shared/json-schema')).findFaults(schema, value)
}

function registerTool(ctx: Context, tool: ToolDefinition): Disposer {
  const { name, description, parameters, timeoutMs, output, onDemand, argumentAliases } = tool
  const has = {
    render: Boolean(output?.render),
    overlap: Boolean(tool.isConcurrencySafe),
    finalize: Boolean(tool.finalizeContent),
  }

  async function execute(exec: ToolExecution): Promise<unknown> {
    const value = await tool.execute(exec.arguments, exec)
    const faults = output?.schema && (await findFaults(output.schema, JSON.parse(JSON.stringify(value ?? null))))
    if (faults) throw new Error(`The tool ${name} ran, but its result does not fit its own schema: ${faults}`)
    return value
  }

  return register(
    ctx,
    'tool',
    { name, description, parameters, timeoutMs, onDemand, argumentAliases, returns: output?.schema, has },
    {
      execute,
      check: (args: JsonObject) => findFaults(parameters, args),
      render: (args: JsonObject, value: unknown) => output?.render(args, value),
      overlap: (args: JsonObject) => tool.isConcurrencySafe?.(args),
      finalize: (exec: ToolExecution, result: ToolResult) => tool.finalizeContent?.(exec, result),
    },
  )
}

function promptPart(kind: string) {
  return (ctx: Context, { name, order, text }: PromptPart): Disposer =>
    register(
      ctx,
      kind,
      { name, order, text: typeof text === 'string' ? text : undefined },
      { text: text as PromptText },
    )
}

/** dsh's way for an adapter to describe a model. */
interface ResolvesModels {
  resolveModel?(
    provider: string,
    model: string,
  ): Promise<{ name?: string; context?: { contextWindow: number }; inputModalities?: string[] }>
}

async function describe(adapter: LlmAdapter & ResolvesModels, provider: string, id: string): Promise<unknown> {
  if (adapter.describe) return adapter.describe(provider, id)
  const { name, context, inputModalities = ['text'] } = (await adapter.resolveModel?.(provider, id)) ?? {}
  const input = inputModalities.filter((kind) => kind === 'text' || kind === 'image')
  return context && { id, name, contextWindow: context.contextWindow, input }
}

function registerAdapter(ctx: Context, ids: string[], adapter: LlmAdapter): Disposer {
  return register(
    ctx,
    'adapter',
    { ids },
    {
      stream: (options: GenerateOptions, emit: Emit) => pour(adapter.stream(options), emit),
      describe: (provider: string, model: string) => describe(adapter, provider, model),
    },
  )
}

async function* stream(_: Context, { signal, ...request }: GenerateOptions): AsyncIterable<StreamChunk> {
  // The kernel takes only text from a plugin, and a session's own messages hold calls and their results too.
  const messages = request.messages.flatMap(({ role, content }) => {
    const text = typeof content === 'string' ? content : textOf(content)
    return text ? [{ role, content: text }] : []
  })
  const id = await kernel.call('llm.open', { ...request, messages })
  const close = (): void => kernel.notify('llm.close', id)
  signal?.addEventListener('abort', close)
  try {
    yield* drain(() => kernel.call('llm.pull', id) as Promise<StreamChunk | undefined>)
  } finally {
    signal?.removeEventListener('abort', close)
    close()
  }
}

function openSession(_: Context, id: string): unknown {
  return kernel.ask('sessions.open', id)
}

function openStore(_: Context, namespace: string): Store<unknown> {
  return {
    get: (key) => kernel.ask('storage.get', namespace, key),
    set: (key, value) => void kernel.ask('storage.set', namespace, key, value),
    delete: (key) => void kernel.ask('storage.delete', namespace, key),
    entries: () => kernel.ask('storage.entries', namespace) as [string, unknown][],
  }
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
  tools: { register: registerTool, guard: (ctx, guard: ToolGuard) => register(ctx, 'guard', {}, { guard }) },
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
  skills: { register: (ctx, skill: Skill) => register(ctx, 'skill', skill, {}) },
  systemPrompt: {
    section: promptPart('section'),
    context: promptPart('context'),
    variable: (ctx, name: string, text: PromptText) => register(ctx, 'variable', { name }, { text }),
  },
  llm: { registerAdapter, stream },
  timer,
  sessionProjections: createProjections(),
  storage: { open: openStore },
  agents: { get: (_, id: string) => kernel.ask('agents.get', id), list: () => kernel.ask('agents.list') },
  sessions: { open: openSession, get: openSession, list: () => kernel.ask('sessions.list') },
}

export function provideServices(root: Context): void {
  for (const [name, methods] of Object.entries(SERVICES)) {
    const service = new (class extends Service {})(root, name)
    for (const [key, method] of Object.entries(methods)) {
      Reflect.set(service, key, function (this: { ctx: Context }, ...args: never[]) {
        return method(this.ctx, ...args)
      })
    }
  }
  root.mixin('timer' as never, Object.keys(timer) as never)
  root.provide('fs', files as never)
  root.provide('http', { fetch } as never)
}
