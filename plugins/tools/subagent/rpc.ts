import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import { createBatch } from '#sdk/shared'
import { isFinal, type SubagentStatus } from './contract.ts'
import type { Family } from './family.ts'
import { failureOf } from './projections.ts'
import type { Supervisor } from './supervisor.ts'

const REFRESH_MS = 200

type Call = { sessionId: string; callId: string }

export function serveSubagents(ctx: Context, family: Family, supervisor: Supervisor): void {
  const { agents, rpc, sessions, usage } = ctx

  async function statusOf({ sessionId, callId }: Call): Promise<SubagentStatus | null> {
    const delegation = family.delegationFor(sessions.open(sessionId), callId)
    const child = delegation && (await family.open(delegation))
    const latest = family.delegationsOf(sessions.open(sessionId)).findLast((each) => each.sessionId === child?.id)
    if (!child || latest !== delegation) return null
    const assignment = family.assignmentOf(child)!
    const state = family.stateOf(child)
    const { tokens, cost } = usage.spent(child.session).session
    const outcome = isFinal(state) && { answer: assignment.lastWords, failure: failureOf(assignment) }
    return { sessionId: child.id, state, activity: assignment.activity, spent: { tokens, cost }, ...outcome }
  }

  rpc.state('subagents.status', z.object({ sessionId: z.string(), callId: z.string() }), statusOf, (refresh, call) => {
    const parent = sessions.open(call.sessionId)
    const batch = createBatch<void>(REFRESH_MS, refresh)
    let childId: string | undefined
    function changed(id: string): void {
      if (id === parent.id && childId === undefined) childId = family.delegationFor(parent, call.callId)?.sessionId
      else if (id !== childId) return
      batch.push()
    }
    changed(parent.id)
    return [
      ctx.on('session/changed', ({ id }) => changed(id)),
      ctx.on('agent/status', ({ agent }) => changed(agent.id)),
      ctx.on('session/deleting', changed),
      batch.drop,
    ]
  })

  rpc.state(
    'subagents.inBackground',
    z.object({ sessionId: z.string() }),
    ({ sessionId }) =>
      family.delegationsOf(sessions.open(sessionId)).filter(({ awaited, reported }) => !awaited && !reported).length,
    (refresh, { sessionId }) => ctx.on('session/changed', ({ id }) => void (id === sessionId && refresh())),
  )

  rpc.method('subagents.stop', z.object({ sessionId: z.string() }), async ({ sessionId }) => {
    const child = await agents.resume(sessionId)
    if (!family.isSubagent(child)) throw new BridleError('NO_SUBAGENT', `Session ${sessionId} is not a subagent.`)
    supervisor.stop(child)
  })
}
