// Hands a plugin's listeners of the kernel's events to the kernel.
import type { Context } from '@deepseek-ai/cordis'
import type { Agent, Disposer, GenerateOptions, Message, SessionEvent, StreamChunk, ToolExecution } from '#sdk'
import { interceptListeners } from '#sdk/shared'
import { HEARD_EVENTS } from '#sdk/shared/plugin-guest'
import { activity } from './status.ts'
import { kernel, register } from './kernel.ts'
import { eventFor, type GuestSession } from './sessions.ts'
import { drain, type Emit, pour, type Pull } from './streams.ts'

/** dsh sends events under these names. Any other is the plugin's own. */
const DSH_EVENT =
  /^(agent(-loop|-preset)?|approval|authorization|commands|compaction|credentials|domain|fs|goal|jobs|llm|session(-telemetry)?|skills|subagent|system-prompt|tools|webserver|workflow|workspace)\//

type Listener = (...args: unknown[]) => unknown

/** For each event that the plugin hears in another shape than the kernel tells it. */
const ADAPTERS: Record<string, (listener: Listener) => (...args: never[]) => unknown> = {
  'llm/stream': (listener) => (request: GenerateOptions, pull: Pull, emit: Emit) =>
    pour(listener(request, () => drain(pull)) as AsyncIterable<StreamChunk>, emit),

  'session/event': (listener) => (session: GuestSession, event: SessionEvent) => listener(session, eventFor(event)),

  'tools/post-execute': (listener) => async (exec: ToolExecution, result: unknown, next: unknown) => {
    const decision = (await listener(exec, result, next)) as { additionalContexts?: Message[] } | undefined
    for (const message of decision?.additionalContexts ?? []) exec.agent.inject(message)
    return decision
  },
}

/** dsh's event for an agent's start. Agents that were there before the plugin start for it now. */
function onSessionStart(ctx: Context, listener: Listener): Disposer {
  const told = new WeakSet<Agent>()
  const tell = ({ agent }: { agent: Agent }): unknown => {
    if (told.has(agent)) return undefined
    told.add(agent)
    const resumed = agent.session.events.some(({ type }) => type === 'turn/end')
    return listener({ agent, source: resumed ? 'resume' : 'startup' })
  }
  const dispose = register(ctx, 'listener', { event: 'agent/created' }, { listener: tell })
  for (const agent of kernel.ask('agents.list') as Agent[]) queueMicrotask(() => tell({ agent }))
  return dispose
}

function noteUnheard(ctx: Context, event: string): void {
  if (!DSH_EVENT.test(event) || activity.unheard.has(event)) return
  activity.unheard.add(event)
  ctx.logger.warn(`A sandboxed plugin is never told of ${event}.`)
}

export function relayListeners(root: Context): void {
  interceptListeners(root, (ctx, event, given) => {
    const listener = given as Listener
    if (event === 'agent/session-start') return onSessionStart(ctx, listener)
    if (!(HEARD_EVENTS as readonly string[]).includes(event)) return void noteUnheard(ctx, event)
    const dispose = register(ctx, 'listener', { event }, { listener: ADAPTERS[event]?.(listener) ?? listener })
    // Cordis gets this one too, for the questions that the plugin itself asks.
    return event === 'approval/request' ? undefined : dispose
  })
}
