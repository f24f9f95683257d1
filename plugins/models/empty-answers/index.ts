import { z } from 'zod'
import { type Agent, BridleError, type Context, createPluginMessage, isEmptyAnswer } from '#sdk'

export const name = 'empty-answers'
export const Config = z
  .strictObject({
    maxReminders: z.int().nonnegative().default(2).meta({ title: 'Times to ask again before the turn fails' }),
  })
  .meta({ title: 'Empty answers' })

/** The same request would often get the same nothing. */
const REMINDER = 'Your last answer had no text and no tool call. Go on with the task, or say what the outcome is.'

export function apply(ctx: Context, { maxReminders }: z.infer<typeof Config>): void {
  ctx.on('agent/turn-stopping', ({ agent }) => {
    const count = emptyAnswersInARow(agent)
    if (count > maxReminders)
      throw new BridleError(
        'EMPTY_ANSWER',
        `The model answered with nothing${count > 1 ? `, ${count} times in a row` : ''}. Try again, reword the request, or choose another model.`,
      )
    if (count > 0) agent.steer(createPluginMessage(name, REMINDER))
  })
}

function emptyAnswersInARow({ session }: Agent): number {
  const start = session.findLast(
    ['turn/start', 'assistant/message'],
    ({ type, data }) => type === 'turn/start' || !isEmptyAnswer(data.message),
  )
  const since = [...session.read({ after: start?.seq })]
  return since.filter(({ type, data }) => type === 'assistant/message' && !data.cutOff).length
}
