import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import { CONTEXT_CHARS, MAX_PASSAGE_CHARS } from './passage.ts'

export const name = 'text-edits'
export const inject = ['selectionEdits']

const MAX_REPLACEMENT_CHARS = 4 * MAX_PASSAGE_CHARS
const context = z.string().max(CONTEXT_CHARS)
const Passage = z.object({ before: context, text: z.string().min(1).max(MAX_PASSAGE_CHARS), after: context })

export function apply(ctx: Context): void {
  ctx.selectionEdits.register({
    id: 'text',
    describe(selection, mask) {
      const { data } = Passage.safeParse(selection)
      if (!data) throw new BridleError('BAD_SELECTION', `Select between 1 and ${MAX_PASSAGE_CHARS} characters.`)
      if (mask?.placeholderIn(data.text))
        throw new BridleError('BAD_SELECTION', 'The selection has a secret in it. Select text without it.')
      return `The replacement is a string. It takes the place of exactly what is inside <selection>, so keep the indentation and a final line break, and add no code fence.\n<before>${data.before}</before><selection>${data.text}</selection><after>${data.after}</after>`
    },
    stage(_, proposal) {
      if (typeof proposal !== 'string' || proposal.length > MAX_REPLACEMENT_CHARS)
        throw new BridleError('BAD_PROPOSAL', `Give a string of at most ${MAX_REPLACEMENT_CHARS} characters.`)
      return proposal.replaceAll(/\r\n?/g, '\n').toWellFormed()
    },
  })
}
