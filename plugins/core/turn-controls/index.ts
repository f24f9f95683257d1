import { z } from 'zod'
import { type Agent, type Context, createPluginMessage, type Projection } from '#sdk'

export const name = 'turn-controls'
export const inject = ['agents', 'tools', 'sessionProjections', 'rpc']

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The steps since the user asked to wrap up this turn, or `null` if they have not. */
    wrappingUp: number | null
  }
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'agent.wrapUp'(input: { sessionId: string }): void
  }
}

const WRAP_UP =
  'The user asks you to wrap up now. Call no more tools. Say what is finished, what is not, and what you would do next.'
const MAX_WRAP_UP_STEPS = 3

const wrappingUp: Projection<'wrappingUp'> = {
  key: 'wrappingUp',
  onCopy: 'reset',
  init: () => null,
  apply(steps, { type }) {
    if (type === 'turn/wrap-up') return 0
    if (type === 'turn/end' || steps === null) return null
    return type === 'step/start' ? steps + 1 : steps
  },
}

export function apply(ctx: Context): void {
  const { agents, sessionProjections } = ctx
  sessionProjections.register(wrappingUp)
  const stepsWrappingUp = ({ session }: Agent): number | null => sessionProjections.stateOf(session, 'wrappingUp')

  ctx.on('agent/pre-step', ({ agent }, next) => {
    if (sessionProjections.stateOf(agent.session, 'pausing')) {
      return { kind: 'reject', code: 'PAUSED', reason: 'Paused.', keepInput: true }
    }
    if ((stepsWrappingUp(agent) ?? 0) < MAX_WRAP_UP_STEPS) return next()
    return { kind: 'reject', reason: 'The model went on calling tools instead of wrapping up.', keepInput: true }
  })

  ctx.tools.guard(({ agent }) => (stepsWrappingUp(agent) === null ? undefined : WRAP_UP))

  ctx.rpc.method('agent.wrapUp', z.object({ sessionId: z.string() }), async ({ sessionId }) => {
    const agent = await agents.resume(sessionId)
    if (stepsWrappingUp(agent) !== null) return
    agent.session.append('turn/wrap-up', {})
    const request = createPluginMessage(name, WRAP_UP)
    if (agent.status === 'idle') return agent.steer(request)
    agent.inject(request)
    agent.resume()
  })
}
