import { createHash } from 'node:crypto'
import { z } from 'zod'
import { BridleError, type CardContent, type Context } from '#sdk'
import { createNotifier } from '#sdk/shared'
import type { CardService } from './card-service.ts'

/** Cards that the user has kept. An entry has the page and its data, and nothing that was done in it. */
export function serveLibrary({ rpc, sessions, storage }: Context, cards: CardService): void {
  const library = storage.open<{ content: CardContent; savedAt: number }>('card-library')
  const changes = createNotifier()

  rpc.method('cards.keep', z.object({ sessionId: z.string(), id: z.string() }), ({ sessionId, id }) => {
    const { title, html, data } = cards.get(sessions.open(sessionId), id)
    if (html === undefined) throw new BridleError('NO_PAGE', `“${title}” belongs to a plugin, and cannot be kept.`)
    const content = { title, html, data }
    library.set(createHash('sha256').update(JSON.stringify(content)).digest('hex'), { content, savedAt: Date.now() })
    changes.notify()
  })
  rpc.method('cards.insert', z.object({ sessionId: z.string(), key: z.string() }), ({ sessionId, key }) => {
    const content = library.get(key)?.content
    if (!content) throw new BridleError('NO_CARD', 'That card is no longer in the library.')
    const session = sessions.open(sessionId)
    session.append('card/chosen', { id: cards.create(session, content), how: 'inserted', title: content.title })
  })
  rpc.method('cards.discard', z.object({ key: z.string() }), ({ key }) => {
    library.delete(key)
    changes.notify()
  })
  rpc.state(
    'cards.library',
    z.object({}),
    () =>
      library
        .entries()
        .map(([key, { content, savedAt }]) => ({ key, title: content.title, savedAt }))
        .sort((a, b) => b.savedAt - a.savedAt),
    changes.subscribe,
  )
}
