import { z } from 'zod'
import { BridleError, type Context, type PendingQuestions, type Questions } from '#sdk'
import { askerOf, type Question, waitingRoomForCalls } from '#sdk/shared'

export const name = 'ask-user'
export const inject = ['host', 'tools', 'rpc']

export function apply(ctx: Context): void {
  const { host, tools, rpc } = ctx
  const room = waitingRoomForCalls<Omit<PendingQuestions, 'id'>, string[][]>(ctx)

  const isUnattended = (): boolean => host.flags.unattended === true
  const ask: Questions['ask'] = async (agent, questions, { signal, askerName }) => {
    const asker = { ...askerOf(ctx, agent.id), ...(askerName && { askerName }) }
    if (isUnattended()) return ctx.serial('questions/unattended', asker, questions, signal)
    ctx.get('attention')?.tell(agent.session, 'Has a question for you')
    return room.ask({ ...asker, questions }, signal)
  }
  ctx.provide('questions', { ask })

  tools.register<{ questions: Question[] }, string[][]>({
    name: 'ask_user_question',
    description:
      'Ask the user to decide something that you cannot find out yourself. They may pick an option or type an answer.',
    parameters: {
      type: 'object',
      properties: {
        questions: {
          type: 'array',
          minItems: 1,
          maxItems: 4,
          items: {
            type: 'object',
            properties: {
              question: { type: 'string', minLength: 1 },
              options: {
                type: 'array',
                maxItems: 8,
                items: {
                  type: 'object',
                  properties: { label: { type: 'string', minLength: 1 }, description: { type: 'string' } },
                  required: ['label'],
                },
              },
              multi_select: { type: 'boolean' },
            },
            required: ['question'],
          },
        },
      },
      required: ['questions'],
    },
    direct: true,
    effects: () => [],
    async execute({ questions }, { agent, signal }) {
      const answers = await ask(agent, questions, { signal })
      if (!answers && isUnattended() && !signal.aborted) {
        throw new BridleError(
          'UNATTENDED',
          'Nobody can be asked in this run. Decide for yourself, and say what you assumed.',
        )
      }
      if (!answers) throw new BridleError('CANCELLED', 'The questions were withdrawn before the user answered.')
      return questions.map((_, index) => answers[index] ?? [])
    },
    output: {
      render: ({ questions }, answers) => {
        const pairs = questions.map(
          ({ question }, index) => `Q: ${question}\nA: ${answers[index]?.join('; ') || '[The user skipped this.]'}`,
        )
        return [{ type: 'text', text: pairs.join('\n\n') }]
      },
      meta: (_, answers) => ({ answers }),
    },
  })

  rpc.state(
    'questions.pending',
    z.object({ sessionId: z.string().optional() }),
    ({ sessionId }) => room.list().filter((each) => sessionId === undefined || each.shownIn.includes(sessionId)),
    room.subscribe,
  )
  rpc.method(
    'questions.answer',
    z.object({ id: z.string(), answers: z.array(z.array(z.string().max(10_000))) }),
    ({ id, answers }) => room.answer(id, answers),
  )
}
