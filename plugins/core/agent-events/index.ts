import { isDeepStrictEqual } from 'node:util'
import type { Hook } from '@deepseek-ai/cordis'
import { type Agent, type AgentEvents, appliesTo, type Context, messageOf, rowOf } from '#sdk'
import { listenersOf, untracked } from '#sdk/shared'

export const name = 'agent-events'

const MAX_SUMMARY_LENGTH = 300

/**
 * Cordis's own dispatch hides whose listener runs. This one knows, so that the log can name it. No argument of these
 * events is a service, so each listener is called as it was written.
 */
export function apply(ctx: Context): void {
  const hooksByName = listenersOf(ctx)

  function hooksFor(agentId: string, event: string): Hook[] {
    return hooksByName[event]?.filter((hook) => appliesTo(hook.ctx, agentId)) ?? []
  }

  function waterfall(agent: Agent, event: string, ...args: unknown[]): Promise<never> {
    const fallback = args.pop() as (...args: unknown[]) => unknown
    const hooks = hooksFor(agent.id, event)
    const { callId } = args[0] as { callId?: string }

    function record(hook: Hook, whole: string): void {
      const summary = whole.slice(0, MAX_SUMMARY_LENGTH)
      agent.session.append('plugin/decision', { plugin: rowOf(hook.ctx).id, event, callId, summary })
    }

    async function run(index: number): Promise<unknown> {
      const hook = hooks[index]
      if (!hook) return fallback(...args)
      let inner: { value: unknown } | { error: unknown } | undefined
      const next = async (): Promise<unknown> => {
        try {
          inner = { value: await run(index + 1) }
          return inner.value
        } catch (error) {
          inner = { error }
          throw error
        }
      }
      try {
        const value: unknown = await untracked(hook.callback)(...args, next)
        const before = inner && 'value' in inner ? inner : undefined
        const isUnchanged = before && (before.value === value || isDeepStrictEqual(before.value, value))
        if (!isUnchanged) record(hook, describeChange(before?.value, value))
        return value
      } catch (error) {
        if (!(inner && 'error' in inner && inner.error === error)) record(hook, `failed: ${messageOf(error)}`)
        throw error
      }
    }
    return run(0) as Promise<never>
  }

  ctx.provide('agentEvents', {
    waterfall,
    async serial(agent, event, ...args) {
      for (const { callback } of hooksFor(agent.id, event)) await untracked(callback)(...args)
    },
    emit(agentId, event, ...args) {
      for (const hook of hooksFor(agentId, event)) {
        try {
          const result: unknown = untracked(hook.callback)(...args)
          if (result instanceof Promise) result.catch(reporter(hook, event))
        } catch (error) {
          reporter(hook, event)(error)
        }
      }
    },
  } satisfies AgentEvents)
}

function reporter({ ctx }: Hook, event: string): (error: unknown) => void {
  return (error) => ctx.logger.error(`A listener of ${event} failed:`, error)
}

/** The fields that differ, with their new values where those are short enough to read. */
function describeChange(before: unknown, after: unknown): string {
  if (typeof after !== 'object' || after === null) return String(after)
  const previous = Object(before) as Record<string, unknown>
  return Object.entries(after)
    .filter(([key, value]) => !isDeepStrictEqual(previous[key], value))
    .map(([key, value]) => (typeof value === 'object' ? `${key} changed` : `${key}: ${String(value)}`))
    .join(', ')
}
