import { type Agent, type Agents, type Context, type Session, withScope } from '#sdk'
import { LoopAgent } from './agent.ts'
import { requestHeader } from './request.ts'
import { LOOP_SERVICES, servicesOf } from './services.ts'

export const name = 'agent-loop'
export const inject = [...LOOP_SERVICES]

export function apply(ctx: Context): void {
  const services = servicesOf(ctx)
  const { sessions, sessionProjections, workspaces, agentEvents } = ctx
  const live = new Map<string, { agent: LoopAgent; unload(): Promise<void> }>()

  sessionProjections.register(requestHeader)

  function start(session: Session): LoopAgent {
    // A fiber of its own, so that whatever is registered through `agent.ctx` goes with the agent.
    const fiber = withScope(ctx, session.id).plugin({ name: 'agent', apply() {} })
    const agent = new LoopAgent(fiber.ctx, session, services)
    live.set(agent.id, { agent, unload: () => fiber.dispose() })
    agentEvents.emit(agent.id, 'agent/created', { agent })
    return agent
  }

  async function dispose(id: string): Promise<void> {
    const entry = live.get(id)
    if (!entry) return
    entry.agent.cancel({ kind: 'disposed' })
    await entry.agent.whenIdle()
    live.delete(id)
    agentEvents.emit(id, 'agent/disposed', { agent: entry.agent })
    await entry.unload()
  }

  ctx.provide('agents', {
    async create({ cwd, choices = {}, parent }) {
      const { address } = await workspaces.open(cwd)
      const session = sessions.create({ cwd: address })
      if (Object.values(choices).some(Boolean)) session.append('session/choices', choices)
      if (parent) {
        session.append('session/parent', { sessionId: parent.id })
        parent.session.append('session/child', { sessionId: session.id })
      }
      return start(session)
    },
    async fork(from, seq) {
      const { header, events } = sessions.open(from)
      const session = sessions.create({ cwd: header.cwd, events: events.slice(0, seq) })
      session.append('session/forked', { from, seq })
      const agent = start(session)
      await agent.recover()
      return agent
    },
    async resume(id) {
      const agent = live.get(id)?.agent ?? start(sessions.open(id))
      await agent.recover()
      return agent
    },
    get: (id) => live.get(id)?.agent,
    list: (): Agent[] => [...live.values()].map(({ agent }) => agent),
  } satisfies Agents)

  ctx.on('session/deleting', dispose)
  ctx.effect(() => async () => void (await Promise.all([...live.keys()].map(dispose))))
}
