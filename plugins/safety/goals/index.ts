// Keeps an agent at a goal until its check passes, it is blocked, it gets nowhere or it meets a limit.
import { z } from 'zod'
import { type Agent, type Context, createUserMessage, type Goals, UsageError } from '#sdk'
import { goalState, type Goal } from './state.ts'

export const name = 'goals'
export const inject = ['agents', 'commands', 'rpc', 'sessionProjections', 'storage', 'systemPrompt', 'tools']
export const Config = z
  .strictObject({
    rounds: z.int().positive().default(20).meta({ title: 'Rounds before a goal ends' }),
    steps: z.int().positive().default(1000).meta({ title: 'Steps before a goal ends' }),
    patience: z.int().positive().default(3).meta({ title: 'Rounds without progress before a goal ends' }),
    sandboxed: z.boolean().default(true).meta({ title: 'Run the check in the sandbox, unasked' }),
  })
  .meta({ title: 'Goals' })

declare module '#sdk/rpc' {
  interface RpcMethods {
    'goals.drop'(input: { sessionId: string }): void
  }
}

const MAX_CHARS = 10_000
/** Input methods and word processors turn two hyphens into a dash, and Chinese has no spaces. */
const UNTIL = /(?<=^|[\s\p{Script=Han}，。；！？）])(?:--|[–—]{1,2}|－－)until(?:[\s=＝]|$|(?=“))/u

function describe({ text, check }: Goal): string {
  const ending = check
    ? `Whenever you stop, Bridle runs \`${check}\`, and sends you back until it passes. Meet the goal itself, and do not weaken the check.`
    : 'Once you have verified that it is reached, call goal_report.'
  return `The user has set a goal: ${text}\n${ending} If something that only the user can settle blocks you, call goal_report.`
}

export function apply(ctx: Context, { rounds, steps, patience, sandboxed }: z.infer<typeof Config>): void {
  const { agents, sessionProjections } = ctx
  sessionProjections.register(goalState)
  const goalOf = ({ session }: Agent): Goal | null => sessionProjections.stateOf(session, 'goal')
  /** The sessions that have a goal, so that they are found after a crash. */
  const open = ctx.storage.open<true>('goals')

  const goals: Goals = {
    set({ session }, { text, check }) {
      if (!text.trim() || check?.trim() === '')
        throw new UsageError('Give a goal, and a command if one must pass, as in: /goal fix the tests --until npm test')
      if (text.length + (check?.length ?? 0) > MAX_CHARS)
        throw new UsageError(`A goal is limited to ${MAX_CHARS} characters. Put the rest in a file, and name that.`)
      session.append('goal/set', { text: text.trim(), check: check?.trim(), rounds, steps })
      open.set(session.id, true)
    },
  }
  ctx.provide('goals', goals)

  function drop(agent: Agent): void {
    if (goalOf(agent)) agent.session.append('goal/ended', { outcome: 'dropped' })
  }

  ctx.commands.register({
    name: 'goal',
    description: 'Keep the agent at a goal. Add "--until COMMAND" for a check that must pass. "/goal off" drops it.',
    takesAttachments: true,
    handler({ agent, rawInput, attached }) {
      if (rawInput === 'off') return (drop(agent), { kind: 'success', text: '' })
      const until = UNTIL.exec(rawInput)
      const text = rawInput.slice(0, until?.index).trim()
      const typed = until ? rawInput.slice(until.index + until[0].length).trim() : undefined
      goals.set(agent, { text, check: typed?.replace(/^(["'`])((?:(?!\1).)*)\1$|^“(.*)”$/s, '$2$3') })
      agent.followup(createUserMessage({ content: [{ type: 'text', text }, ...attached] }))
      return { kind: 'success', text: '' }
    },
  })

  ctx.systemPrompt.context({
    name,
    order: 31,
    text({ agent }) {
      const goal = goalOf(agent)
      return goal ? describe(goal) : undefined
    },
  })

  ctx.tools.register<NonNullable<Goal['claim']>, string>({
    name: 'goal_report',
    description: 'Say that the goal is reached, or what blocks it. Then give your answer.',
    parameters: {
      type: 'object',
      properties: {
        outcome: { type: 'string', enum: ['reached', 'blocked'] },
        reason: {
          type: 'string',
          minLength: 1,
          maxLength: 2000,
          description: 'The evidence, or what the user must do',
        },
      },
      required: ['outcome', 'reason'],
    },
    direct: true,
    isAvailable: (agent) => goalOf(agent) !== null,
    isNeeded: (agent) => goalOf(agent) !== null,
    effects: () => [],
    execute({ outcome, reason }, { agent }) {
      agent.session.append('goal/claimed', { outcome, reason })
      return 'Noted. Now give your answer.'
    },
  })

  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const goal = goalOf(agent)
    if (!goal || goal.stepsDone < goal.steps) return next()
    const { endGoal } = await import('./rounds.ts')
    return { ...endGoal(agent, { outcome: 'limit' }), kind: 'reject', keepInput: true }
  })

  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    const goal = goalOf(agent)
    if (!goal) return
    const { session } = agent
    // While it plans, wraps up or has yet to read the message that set the goal, it is the user's move.
    const isWrappingUp = (session.findLast('turn/wrap-up')?.seq ?? -1) > session.findLast('turn/start')!.seq
    const isQueued = sessionProjections.stateOf(session, 'inbox').some(({ target }) => target === 'next-turn')
    if (isWrappingUp || isQueued || sessionProjections.stateOf(session, 'choices').plan) return
    await (await import('./rounds.ts')).finishRound(ctx, agent, goal, { patience, sandboxed }, signal)
  })

  ctx.on('session/event', (session, { type }) => void (type === 'goal/ended' && open.delete(session.id)))
  ctx.on('session/deleting', (id) => void open.delete(id))

  async function goOnAfterCrash(id: string): Promise<void> {
    const agent = await agents.resume(id)
    if (goalOf(agent) && sessionProjections.stateOf(agent.session, 'latestTurn').ending?.kind === 'interrupted')
      agent.resume()
  }

  ctx.on('kernel/ready', () => {
    if (!ctx.get('resident')?.held) return
    for (const id of open.keys()) goOnAfterCrash(id).catch((error: unknown) => ctx.logger.warn(error))
  })

  ctx.rpc.method('goals.drop', z.object({ sessionId: z.string() }), async ({ sessionId }) =>
    drop(await agents.resume(sessionId)),
  )
}
