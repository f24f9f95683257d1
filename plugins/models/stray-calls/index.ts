import { z } from 'zod'
import { BridleError, type Context, createPluginMessage, notesThisTurn, textOf, toolCallsOf } from '#sdk'
import { findCallMarkup } from './markup.ts'

export const name = 'stray-calls'
export const Config = z
  .strictObject({
    maxCorrections: z.int().nonnegative().default(2).meta({ title: 'Corrections before the turn fails' }),
  })
  .meta({ title: 'Tool calls written as text' })

export function apply(ctx: Context, { maxCorrections }: z.infer<typeof Config>): void {
  ctx.on('agent/turn-stopping', ({ agent }) => {
    const last = agent.session.deriveMessages().at(-1)
    if (last?.role !== 'assistant' || toolCallsOf(last).length > 0) return
    const markup = findCallMarkup(textOf(last.content))
    if (!markup) return
    if (notesThisTurn(agent, name) >= maxCorrections)
      throw new BridleError(
        'STRAY_CALLS',
        'The model keeps writing tool calls as plain text, so nothing was run. Turn on tool calling in its server, or choose another model.',
      )

    const content =
      `Your last message has a tool call written as plain text, starting at ${markup}. Nothing was run. ` +
      'Make the call again through the tool-calling interface, with its arguments as a JSON object.'
    agent.steer(createPluginMessage(name, content))
  })
}
