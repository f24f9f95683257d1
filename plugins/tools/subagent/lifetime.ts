import type { Agent, Context, InboxEntry, Message } from '#sdk'
import type { Family } from './family.ts'
import { reportIdOf } from './projections.ts'
import { type Supervisor, until } from './supervisor.ts'

/**
 * A subagent works only while its parent's turn lasts, and that turn lasts until every result is in. So whatever
 * stops, pauses, limits, continues or undoes a turn does so for its children too.
 */
export function tieToTurns(ctx: Context, family: Family, supervisor: Supervisor): void {
  const { agents, permissions, sessions, sessionPersistence, sessionProjections } = ctx
  const inboxOf = ({ session }: Agent): InboxEntry[] => sessionProjections.stateOf(session, 'inbox')
  const isPausing = ({ session }: Agent): boolean => sessionProjections.stateOf(session, 'pausing')

  function unreadResults(parent: Agent): Message[] {
    const ids = family.delegationsOf(parent.session).map(reportIdOf)
    return inboxOf(parent).flatMap(({ message }) => (ids.includes(message.id) ? message : []))
  }

  ctx.on('agent/pre-step', async ({ agent, step, messages, signal }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter' || step > 1 || family.outstanding(agent).length === 0) return decision
    // Like any other call that was cut off, one in the foreground gives way to a new message.
    if (messages.some(({ source }) => source.kind === 'user')) {
      for (const delegation of family.outstanding(agent).filter(({ background }) => !background)) {
        const child = await family.open(delegation)
        if (child) supervisor.stop(child)
      }
    }
    await supervisor.revive(agent, signal)
    await supervisor.catchUp(agent)
    const results = unreadResults(agent).filter(({ id }) => !messages.some((claimed) => claimed.id === id))
    return { ...decision, messages: [...results, ...decision.messages] }
  })

  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    if (family.delegationsOf(agent.session).length === 0) return
    // An unattended turn does not give way to the next: whoever gave its task waits for the whole answer.
    const { conferredOnly } = permissions.rightsOf(agent)
    const isUrgent = ({ wakes, target }: InboxEntry): boolean => wakes && (target === 'next-step' || !conferredOnly)
    const hasNews = (): boolean => inboxOf(agent).some(isUrgent) || unreadResults(agent).length > 0
    await until(() => family.outstanding(agent).length === 0 || hasNews() || isPausing(agent), agent, signal)
    const [result] = unreadResults(agent)
    if (result && !signal.aborted) return agent.steer(result)
    if (!hasNews() && family.outstanding(agent).length > 0)
      agent.cancel({ kind: 'blocked', code: 'PAUSED', reason: 'Paused.' })
    signal.throwIfAborted()
  })

  ctx.on('agent/status', ({ agent, status }) => {
    if (status === 'running') return
    for (const child of family.childrenOf(agent)) child.pause()
    supervisor.settle(agent)
  })

  // What the children's cut-off calls changed is found first, so that it counts towards the turn that is closing.
  ctx.on('agent/interrupted', async ({ agent }) => {
    await Promise.allSettled(family.outstanding(agent).map((delegation) => family.open(delegation)))
  })

  ctx.on('session/event', ({ id }, { type, data }) => {
    const cancelled = type === 'turn/end' && data.reason.kind === 'aborted' && data.reason.reason.kind !== 'disposed'
    const agent = agents.get(id)
    if (!agent) return
    if (cancelled || type === 'turn/wrap-up' || type === 'subagent/stopped')
      for (const child of family.childrenOf(agent)) supervisor.stop(child)
    if (type !== 'checkpoint/changes' && type !== 'checkpoint/versions') return
    const parent = family.parentOf(agent)
    if (parent && family.childrenOf(parent).includes(agent))
      parent.session.append(type, { ...data, turn: sessionProjections.stateOf(parent.session, 'progress').turn })
  })

  ctx.on('session/deleting', async (id) => {
    const agent = agents.get(id)
    if (agent && family.isSubagent(agent)) supervisor.stop(agent)
    const children = family.owners.entries().filter(([, { parentId }]) => parentId === id)
    for (const [childId] of children) if (sessionPersistence.get(childId)) await sessions.delete(childId)
    family.owners.delete(id)
  })
}
