// dsh's `subagents`.
import type { Context } from '@deepseek-ai/cordis'
import type { Agent, ContentBlock, Disposer, JsonObject } from '#sdk'
import { textOf } from '#sdk/messages'
import { orUndefined } from '#sdk/shared/or-undefined'
import { acting } from './acting.ts'
import { kernel } from './kernel.ts'
import type { GuestSession } from './sessions.ts'
import { findFaults } from './tools.ts'

interface Request {
  label?: string
  prompt: ContentBlock[]
  parent: Agent
  signal?: AbortSignal
  agentOptions?: { provider?: string; model?: string }
  outputSchema?: JsonObject
  toolFilter?: { allow?: string[]; deny?: string[] }
  persona?: string
}

const PROVIDERS = ['spawn', 'fork']

/** What the plugin adds to each subagent that goes on, and how to take it back from each. */
const setups = new Map<(childCtx: Context) => Disposer | undefined, Map<string, Disposer | undefined>>()

function checkProvider(name: string): void {
  if (!PROVIDERS.includes(name))
    throw new Error(`There is no provider of subagents "${name}". Bridle has spawn and fork.`)
}

function taskOf(name: string, request: Request): object {
  const { label, prompt, agentOptions: { provider, model } = {}, outputSchema, toolFilter, persona, signal } = request
  const format =
    outputSchema && `Your last message must be only JSON that fits this schema: ${JSON.stringify(outputSchema)}`
  return {
    ...toolFilter,
    description: label?.slice(0, 80) || name,
    prompt: [textOf(prompt), format].filter(Boolean).join('\n\n'),
    persona,
    model: provider && model ? `${provider}/${model}` : undefined,
    fork: name === 'fork',
    signal,
  }
}

async function run(name: string, request: Request, signal: AbortSignal): Promise<object> {
  const { parent, outputSchema } = request
  const { isError, text } = (await kernel.call('subagents.run', parent.id, taskOf(name, { ...request, signal }))) as {
    isError: boolean
    text: string
  }
  if (isError) return { output: [], diagnostic: text, stopReason: signal.aborted ? 'aborted' : 'error' }

  const output = [{ type: 'text', text }]
  if (!outputSchema) return { output, stopReason: 'completed' }
  const structured = orUndefined((): unknown => JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)))
  const diagnostic = structured === undefined ? 'Its answer is not JSON.' : await findFaults(outputSchema, structured)
  return diagnostic ? { output, diagnostic, stopReason: 'error' } : { output, structured, stopReason: 'completed' }
}

async function start(_: Context, name: string, request: Request): Promise<object> {
  checkProvider(name)
  request.signal?.throwIfAborted()
  const ending = new AbortController()
  request.signal?.addEventListener('abort', () => ending.abort())
  const result = run(name, request, ending.signal)
  return { id: crypto.randomUUID(), result, dispose: async () => ending.abort() }
}

function setUp(child: Agent): void {
  for (const [setup, done] of setups) if (!done.has(child.id)) done.set(child.id, setup(child.ctx))
}

async function startContinuable(
  _: Context,
  { provider, label, request, signal }: { provider: string; label: string; request: Request; signal?: AbortSignal },
): Promise<object> {
  checkProvider(provider)
  const { parent, agentOptions } = request
  const route = { agentProvider: agentOptions?.provider, agentModel: agentOptions?.model }
  let childId = ''
  const task = taskOf(provider, { ...request, label, signal })
  await kernel.call('subagents.begin', acting.current(), parent.id, task, (child: Agent) => {
    childId = child.id
    const session = child.session as unknown as GuestSession
    session.append('subagent/descriptor', { version: 2, mode: 'continuable', provider, label, ...route })
    setUp(child)
  })
  return { childId, messageId: crypto.randomUUID() }
}

async function followup(
  _: Context,
  parent: Agent,
  to: string,
  content: ContentBlock[],
  { signal }: { signal?: AbortSignal } = {},
): Promise<string> {
  await kernel.call('subagents.send', acting.current(), parent.id, { to, prompt: textOf(content), signal }, setUp)
  return crypto.randomUUID()
}

function registerContinuableSetup(ctx: Context, setup: (childCtx: Context) => Disposer | undefined): Disposer {
  return ctx.effect(() => {
    const done = new Map<string, Disposer | undefined>()
    setups.set(setup, done)
    return () => {
      setups.delete(setup)
      for (const dispose of done.values()) dispose?.()
    }
  })
}

function getProvider(_: Context, name: string): object | undefined {
  if (!PROVIDERS.includes(name)) return undefined
  return {
    name,
    inheritsParentContext: name === 'fork',
    capabilities: { outputSchema: true, toolFilter: true, persona: true, depthLimit: true },
    // That it is there tells a plugin that this provider's subagents can go on.
    prepareContinuable: async () => ({}),
  }
}

export const subagents = {
  list: () => PROVIDERS,
  getProvider,
  start,
  startContinuable,
  followup,
  interrupt: (_: Context, id: string) => void kernel.ask('subagents.interrupt', id),
  registerContinuableSetup,
}
