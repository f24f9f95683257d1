import type { Context } from 'bridle'
import { z } from 'zod'

export const inject = ['tools', 'commands', 'fs', 'storage']
export const Config = z.object({ wordsPerMinute: z.number().positive().default(250).describe('Reading speed') })

/** A Chinese character counts as a word. */
const WORD = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}'’])+/gu

export function apply(ctx: Context, { wordsPerMinute }: z.infer<typeof Config>): void {
  const totals = ctx.storage.open<number>('word-count')

  ctx.tools.register({
    name: 'word_count',
    description: 'Count the words of a text file, and estimate the time to read it.',
    parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
    async execute({ path }: { path: string }, { agent }) {
      const file = await ctx.fs.resolve(path, { cwd: agent.session.header.cwd })
      const words = (await ctx.fs.readText(file)).match(WORD)?.length ?? 0
      totals.set('words', (totals.get('words') ?? 0) + words)
      return { words, minutes: Math.ceil(words / wordsPerMinute) }
    },
  })

  ctx.commands.register({
    name: 'words',
    description: 'How many words have been counted so far',
    handler: () => ({ kind: 'success', text: `${totals.get('words') ?? 0} words so far.` }),
  })
}
