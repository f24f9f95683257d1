import { type Agent, BridleError, type Context, textOf } from '#sdk'
import { READER, requestsIn } from './requests.ts'

const PAGE_CHARS = 4000

/** Offered once a summary has had to leave out something that the user sent. */
export function offerReader(ctx: Context): void {
  function isNeeded({ session }: Agent): boolean {
    const [first] = session.deriveMessages()
    const isSummary = first?.source.kind === 'plugin' && first.source.plugin === 'compaction'
    return isSummary && textOf(first.content).includes(READER)
  }

  ctx.tools.register<{ number: number; offset?: number }, string>({
    name: READER,
    description: 'Read an earlier message of this session word for word, by the number that the summary gives it.',
    parameters: {
      type: 'object',
      properties: { number: { type: 'integer', minimum: 1 }, offset: { type: 'integer', minimum: 0 } },
      required: ['number'],
    },
    isNeeded,
    isAvailable: isNeeded,
    isConcurrencySafe: () => true,
    effects: () => [],
    async execute({ number, offset = 0 }, { agent }) {
      const requests = requestsIn(agent.session.read())
      const request = requests[number - 1]
      if (!request) throw new BridleError('NO_SUCH_MESSAGE', `The messages are numbered 1 to ${requests.length}.`)
      const text = textOf(request.message.content)
      const end = offset + PAGE_CHARS
      const more = end < text.length ? `\n[Go on with offset ${end}, of ${text.length}.]` : ''
      return `[From ${request.from}]\n${text.slice(offset, end).toWellFormed()}${more}`
    },
  })
}
