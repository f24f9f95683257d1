import { z } from 'zod'
import { type Context, createPluginMessage, notesThisTurn, textOf } from '#sdk'

export const name = 'cut-off-answers'
export const Config = z
  .strictObject({
    maxContinuations: z
      .int()
      .nonnegative()
      .default(4)
      .meta({ title: 'Times in a turn that the model is told to go on' }),
  })
  .meta({ title: 'Calls cut off at the output limit' })

const IN_PIECES =
  'Go on in smaller pieces, one call in each answer: for a large file, write its first part, then add the rest with further calls.'

export function apply(ctx: Context, { maxContinuations }: z.infer<typeof Config>): void {
  ctx.on('agent/cut-off', ({ agent, call, message }, next) => {
    // A text that was cut off is there for the user to read, who decides whether it goes on.
    const isText = call === undefined && textOf(message.content).trim() !== ''
    if (isText || notesThisTurn(agent, name) >= maxContinuations) return next()

    // Some servers hold a call back until it is whole, so an answer with nothing in it may have been one too.
    const what =
      call === undefined
        ? 'before any text or call was complete. Think more briefly.'
        : `inside a call of ${call}. No call in that answer was run.`
    agent.inject(createPluginMessage(name, `Your last answer reached the output limit ${what} ${IN_PIECES}`))
    return { kind: 'continue' }
  })
}
