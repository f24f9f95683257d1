import type { Context, ImageBlock, LlmFailure, Message, ReplacedSpan, ResultBlock, Session } from '#sdk'

export const name = 'rejected-images'

/** The messages of one step that have lost their images, until it is known whether that helped. */
interface Trial {
  originals: Message[]
  failure: LlmFailure
}

export function apply(ctx: Context): void {
  const trials = new WeakMap<Session, Trial>()

  ctx.on('agent/request-error', ({ agent: { session }, failure }, next) => {
    // Many providers do not say what was wrong with a request.
    if (failure.code !== 'IMAGE_REJECTED' && failure.code !== 'BAD_REQUEST') return next()
    const suspects = suspectsIn(session.deriveMessages())
    if (suspects.length === 0 || failure.status === undefined) return next()

    trials.set(session, { originals: [...(trials.get(session)?.originals ?? []), ...suspects], failure })
    session.append('context/replace', { spans: suspects.map(withNotes).map(inPlace) })
    return { kind: 'retry' }
  })

  ctx.on('session/event', (session, { type, data }) => {
    const isAnswered = type === 'assistant/message' && (data.usage !== undefined || data.message.content.length > 0)
    const trial = (isAnswered || type === 'step/end') && trials.get(session)
    if (!trial) return
    trials.delete(session)
    const { originals, failure } = trial
    if (isAnswered) session.append('model/images-rejected', { names: originals.flatMap(imagesIn).map(nameOf), failure })
    else session.append('context/replace', { spans: originals.map(inPlace) })
  })
}

/** The messages with images that no answer has followed yet or, without any, all that have images. */
function suspectsIn(messages: readonly Message[]): Message[] {
  const hasImages = (message: Message): boolean => imagesIn(message).length > 0
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1).filter(hasImages)
  return unanswered.length > 0 ? unanswered : messages.filter(hasImages)
}

function imagesIn({ content }: Message): ImageBlock[] {
  return content
    .flatMap((block) => (block.type === 'tool-result' ? block.content : [block]))
    .filter((block) => block.type === 'image')
}

function nameOf({ attachment }: ImageBlock): string {
  return attachment.name ?? 'image'
}

function noted(block: ResultBlock): ResultBlock {
  if (block.type !== 'image') return block
  return { type: 'text', text: `[${nameOf(block)}: left out, as the provider rejected the request with it.]` }
}

function withNotes(message: Message): Message {
  const content = message.content.map((block) => {
    if (block.type === 'tool-result') return { ...block, content: block.content.map(noted) }
    return block.type === 'image' ? noted(block) : block
  })
  return { ...message, content }
}

function inPlace(message: Message): ReplacedSpan {
  return { first: message.id, last: message.id, message }
}
