import { createHash } from 'node:crypto'
import { z } from 'zod'
import { BridleError, type CardContent, type Context, isSecretFile } from '#sdk'
import { createNotifier, titleIfUntitled } from '#sdk/shared'
import type { CardService } from './card-service.ts'

/** Cards that the user has kept. An entry has the page and its data, and nothing that was done in it. Its files are for one folder. */
export function serveLibrary({ rpc, sessions, storage }: Context, cards: CardService): void {
  const library = storage.open<{ content: CardContent; savedAt: number; cwd?: string }>('card-library')
  const changes = createNotifier()

  rpc.method('cards.keep', z.object({ sessionId: z.string(), id: z.string() }), ({ sessionId, id }) => {
    const session = sessions.open(sessionId)
    const { title, html, data, files } = cards.get(session, id)
    if (html === undefined) throw new BridleError('NO_PAGE', `“${title}” belongs to a plugin, and cannot be kept.`)
    // Leave to read a secret file was given for one session.
    const content = { title, html, data, files: files?.filter((path) => !isSecretFile(path)) }
    const key = createHash('sha256').update(JSON.stringify(content)).digest('hex')
    library.set(key, { content, savedAt: Date.now(), cwd: session.header.cwd })
    changes.notify()
  })
  rpc.method('cards.insert', z.object({ sessionId: z.string(), key: z.string() }), ({ sessionId, key }) => {
    const { content, cwd } = library.get(key) ?? {}
    if (!content) throw new BridleError('NO_CARD', 'That card is no longer in the library.')
    const session = sessions.open(sessionId)
    titleIfUntitled(session, content.title)
    const id = cards.create(session, { ...content, files: cwd === session.header.cwd ? content.files : undefined })
    session.append('card/chosen', { id, how: 'inserted', title: content.title })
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
