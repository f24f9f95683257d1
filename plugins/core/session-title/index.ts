import { BridleError, type Context, type Message, type Session, type SessionEvent, type SessionTitle } from '#sdk'
import { oneLine } from '#sdk/shared'

export const name = 'session-title'
export const inject = ['sessionPersistence']

const AUTO_TITLE_LENGTH = 60
const MAX_TITLE_LENGTH = 200

/** A session is named after its first request, which costs no call of the model. */
export function apply(ctx: Context): void {
  const { sessionPersistence: store } = ctx

  ctx.on('session/event', (session, event) => {
    const message = requestIn(session, event)
    if (message?.source.kind !== 'user' || store.get(session.id)?.title) return
    const title = titleOf(message)
    if (title) session.append('session/title', { title, by: 'auto' })
  })

  ctx.provide('sessionTitle', {
    rename(session, text) {
      const title = oneLine(text, Infinity)
      if (!title || title.length > MAX_TITLE_LENGTH) {
        throw new BridleError('BAD_TITLE', `A title needs between 1 and ${MAX_TITLE_LENGTH} characters.`)
      }
      session.append('session/title', { title, by: 'user' })
    },
  } satisfies SessionTitle)
}

function requestIn(session: Session, { type, data }: SessionEvent): Message | undefined {
  if (type === 'user/message') return data.message
  // A first turn that is stopped at once leaves its request in the inbox.
  if (type === 'turn/end' && !session.findLast('user/message')) return session.findLast('inbox/add')?.data.message
  return undefined
}

function titleOf({ content }: Message): string {
  const [source = ''] = content.flatMap((block) => {
    if (block.type === 'text') return [block.fileName ?? block.text]
    return block.type === 'image' && block.attachment.name ? [block.attachment.name] : []
  })
  const [firstLine = ''] = source.trimStart().slice(0, MAX_TITLE_LENGTH).split('\n')
  const characters = Array.from(oneLine(firstLine, Infinity))
  const cut = characters.length > AUTO_TITLE_LENGTH
  return cut ? `${characters.slice(0, AUTO_TITLE_LENGTH).join('').trimEnd()}…` : characters.join('')
}
