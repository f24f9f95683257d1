import { z } from 'zod'
import { type Agent, BridleError, type Context, createUserMessage, type PendingPlan } from '#sdk'
import { lineageOf, waitingRoomForCalls } from '#sdk/shared'

export const name = 'plan-mode'
export const inject = [
  'agents',
  'host',
  'tools',
  'commands',
  'permissions',
  'sessionProjections',
  'systemPrompt',
  'rpc',
]

const Answer = z.object({ accepted: z.boolean(), feedback: z.string().max(10_000) })
type Answer = z.infer<typeof Answer>

const PLANNING =
  'Plan mode is on: you can only read. Look into the task, then call submit_plan. Nothing can be changed until the user accepts the plan.'

const PLANNING_ABOVE = 'The session that this one works for is in plan mode, so you can only read.'

export function apply(ctx: Context): void {
  const { host, tools, permissions, sessionProjections, rpc } = ctx
  const room = waitingRoomForCalls<Omit<PendingPlan, 'id'>, Answer>(ctx)
  const isPlanning = ({ session }: Agent): boolean => sessionProjections.stateOf(session, 'choices').plan === true

  // The mode binds commands, in the sandbox. The guard covers what a mode would only ask about.
  ctx.effect(() => permissions.restrict((agent) => (isPlanning(agent) ? { mode: 'read-only' } : {})))
  tools.guard(async (exec) => {
    const planner = lineageOf(ctx, exec.agent.id)
      .flatMap((id) => ctx.agents.get(id) ?? [])
      .find(isPlanning)
    if (!planner) return undefined
    const reason = planner === exec.agent ? PLANNING : PLANNING_ABOVE
    const unbound =
      exec.effects.some(({ kind }) => kind === 'run') &&
      !(await permissions.confines(exec)) &&
      !(await permissions.onlyReads(exec))
    return unbound || exec.effects.some(({ kind }) => kind === 'write' || kind === 'unknown') ? reason : undefined
  })
  ctx.systemPrompt.context({
    name: 'plan-mode',
    order: 30,
    text: ({ agent }) => (isPlanning(agent) ? PLANNING : undefined),
  })

  tools.register<{ plan: string }, Answer>({
    name: 'submit_plan',
    description: 'Put your plan to the user: what you found, the steps, and how you will check the result.',
    parameters: {
      type: 'object',
      properties: { plan: { type: 'string', minLength: 1, maxLength: 50_000, description: 'Markdown' } },
      required: ['plan'],
    },
    direct: true,
    isAvailable: isPlanning,
    effects: () => [],
    async execute({ plan }, { agent, signal }) {
      if (host.flags.unattended === true || permissions.rightsOf(agent).conferredOnly)
        throw new BridleError('UNATTENDED', 'Nobody can accept a plan in this run. Give it as your answer.')
      ctx.get('attention')?.tell(agent.session, 'Has a plan for you to review')
      const answer = await room.ask({ sessionId: agent.id, plan }, signal)
      if (!answer) throw new BridleError('CANCELLED', 'The plan was withdrawn before the user answered.')
      if (answer.accepted) agent.session.append('session/choices', { plan: false })
      return answer
    },
    output: {
      render(_, { accepted, feedback }) {
        const verdict = accepted
          ? 'The user accepted the plan. Carry it out.'
          : 'The user did not accept the plan. Keep planning.'
        return [{ type: 'text', text: feedback ? `${verdict} They said: ${feedback}` : verdict }]
      },
      meta: (_, { accepted }) => ({ accepted }),
    },
  })

  ctx.commands.register({
    name: 'plan',
    description: 'Have the agent only read until you accept its plan. "/plan off" ends that.',
    takesAttachments: true,
    handler({ agent, rawInput, attached }) {
      const plan = rawInput !== 'off'
      agent.session.append('session/choices', { plan })
      const content = plan && rawInput ? [{ type: 'text' as const, text: rawInput }, ...attached] : attached
      if (content.length > 0) agent.followup(createUserMessage({ content }))
      return { kind: 'success', text: `Plan mode is ${plan ? 'on' : 'off'}.` }
    },
  })

  rpc.state(
    'plans.pending',
    z.object({ sessionId: z.string().optional() }),
    ({ sessionId }) => room.list().filter((each) => each.sessionId === (sessionId ?? each.sessionId)),
    (refresh) => room.subscribe(refresh),
  )
  rpc.method('plans.answer', Answer.extend({ id: z.string() }), ({ id, ...answer }) => room.answer(id, answer))
}
