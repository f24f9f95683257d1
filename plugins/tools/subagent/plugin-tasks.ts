import { randomUUID } from 'node:crypto'
import { type Agent, type Context, createPluginMessage, type DelegationOptions, type Subagents } from '#sdk'
import type { Family } from './family.ts'
import type { Supervisor } from './supervisor.ts'

/** Provides `subagents`. Returns the options of its calls that are under way, by their ids. */
export function provideSubagents(
  ctx: Context,
  family: Family,
  supervisor: Supervisor,
): ReadonlyMap<string, DelegationOptions> {
  const { tools } = ctx
  const calls = new Map<string, DelegationOptions>()

  /** A subagent works only while its parent's turn lasts, and a plugin may give it a task just as that ends, or later. */
  async function keepTurnOpen(parent: Agent, callId: string): Promise<void> {
    if (parent.status === 'running') {
      await parent.whenIdle()
      if (parent.session.findLast('turn/end')?.data.reason.kind !== 'completed') return
    }
    const waiting = family.outstanding(parent).find((each) => each.callId === callId)
    if (!waiting || parent.status === 'running') return
    const note = `A plugin gave subagent ${JSON.stringify(waiting.description)} a task. Its result will come as a message, even after you stop writing.`
    parent.steer(createPluginMessage('subagent', note))
  }

  ctx.provide('subagents', {
    async delegate(agent, task, options) {
      const callId = randomUUID()
      calls.set(callId, options)
      const call = { agent, callId, name: 'subagent', byUser: true, signal: options.signal }
      const result = await tools.execute({ ...call, arguments: JSON.stringify(task) })
      calls.delete(callId)
      if (task.background && !result.isError) keepTurnOpen(agent, callId).catch((error) => ctx.logger.warn(error))
      return result
    },
    stop: (child) => supervisor.stop(child),
  } satisfies Subagents)
  return calls
}
