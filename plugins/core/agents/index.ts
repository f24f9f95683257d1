import type { Fiber } from '@deepseek-ai/cordis'
import {
  type Agent,
  type Agents,
  BridleError,
  type Context,
  type RecoverableAgent,
  type Session,
  withScope,
} from '#sdk'
import { whenCollected } from '#sdk/shared/when-collected'

export const name = 'agents'
/** An agent's context reaches these too. */
export const inject = [
  'agentEvents',
  'agentLoop',
  'llm',
  'sessionOptions',
  'sessionProjections',
  'sessions',
  'systemPrompt',
  'tools',
  'workspaces',
]

interface Entry {
  id: string
  agent: WeakRef<RecoverableAgent>
  /** Whatever is registered through `agent.ctx` goes with it. */
  fiber: Fiber
}

/**
 * An agent lives as long as its session's object, or a registration made through its context. So it is let go only
 * when nothing can tell, and whoever holds one never holds a stale one.
 */
export function apply(ctx: Context): void {
  const { agentEvents, agentLoop, sessions, sessionProjections, workspaces } = ctx
  const live = new Map<string, Entry>()
  const keptBy = new WeakMap<Session | Context, Agent>()
  /** A paused turn is not over, and its subagents and its like wait with it. */
  const paused = new Set<Agent>()
  const get = (id: string): RecoverableAgent | undefined => live.get(id)?.agent.deref()

  function start(session: Session): RecoverableAgent {
    const { id } = session
    if (sessions.isDeleting(id)) throw new BridleError('SESSION_NOT_FOUND', `Session ${id} is being deleted.`)
    // This reads the log, so a damaged one gets no agent.
    sessionProjections.stateOf(session, 'progress')
    letGo(live.get(id))
    const { fiber } = ctx.plugin(AGENT_PLUGIN).ctx
    const agent = agentLoop.create(withScope(fiber.ctx, id), session)
    const entry = { id, agent: new WeakRef(agent), fiber }
    live.set(id, entry)
    keptBy.set(session, agent).set(agent.ctx, agent)
    whenCollected(agent, letGo, entry)
    agentEvents.emit(id, 'agent/created', { agent })
    return agent
  }

  /** The object is gone, so the listeners of `agent/disposed` get one like it. */
  function letGo(entry: Entry | undefined): void {
    if (!entry || live.get(entry.id) !== entry) return
    live.delete(entry.id)
    try {
      const agent = agentLoop.create(withScope(entry.fiber.ctx, entry.id), sessions.open(entry.id))
      agent.cancel({ kind: 'disposed' })
      agentEvents.emit(entry.id, 'agent/disposed', { agent })
    } catch (error) {
      // Another process may have deleted the session.
      ctx.logger.debug(error)
    }
    void entry.fiber.dispose()
  }

  async function dispose(id: string): Promise<void> {
    const [entry, agent] = [live.get(id), get(id)]
    if (!entry || !agent) return letGo(entry)
    agent.cancel({ kind: 'disposed' })
    await agent.whenIdle()
    if (!live.delete(id)) return
    paused.delete(agent)
    agentEvents.emit(id, 'agent/disposed', { agent })
    await entry.fiber.dispose()
  }

  async function recovered(agent: RecoverableAgent): Promise<Agent> {
    await agent.recover()
    return agent
  }

  ctx.provide('agents', {
    async create({ id, cwd, choices = {}, parent }) {
      const { address } = await workspaces.open(cwd)
      const session = sessions.create({ id, cwd: address })
      if (Object.values(choices).some(Boolean)) session.append('session/choices', choices)
      if (parent) {
        session.append('session/parent', { sessionId: parent.id })
        parent.session.append('session/child', { sessionId: session.id })
      }
      return start(session)
    },
    async fork(from, seq) {
      const origin = sessions.open(from)
      const session = sessions.create({ cwd: origin.header.cwd, events: origin.read({ before: seq + 1 }) })
      session.append('session/forked', { from, seq })
      return recovered(start(session))
    },
    resume: async (id) => recovered(get(id) ?? start(sessions.open(id))),
    get,
    list: () => [...live.keys()].flatMap((id) => get(id) ?? []),
  } satisfies Agents)

  ctx.on('agent/status', ({ agent }) => {
    if (sessionProjections.stateOf(agent.session, 'latestTurn').ending?.kind === 'blocked') paused.add(agent)
    else paused.delete(agent)
  })
  ctx.on('session/deleting', dispose)
  ctx.effect(() => async () => void (await Promise.all([...live.keys()].map(dispose))))
}

const AGENT_PLUGIN = { name: 'agent', apply() {} }
