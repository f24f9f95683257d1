import { z } from 'zod'
import type { Context } from '#sdk'
import type { TextIndex } from './text-index.ts'

export const name = 'session-search'
export const inject = ['database', 'sessionPersistence', 'rpc']

export interface FoundMessage {
  sessionId: string
  seq: number
  title: string
  cwd: string
  snippet: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The latest messages that hold every word. */
    'search.sessions'(input: { query: string }): FoundMessage[]
  }
}

const SNIPPET = { before: 16, length: 100 }

function snippetOf(text: string, query: string): string {
  const [word = ''] = query.toLowerCase().split(/\s+/)
  const start = Math.max(text.toLowerCase().indexOf(word) - SNIPPET.before, 0)
  return (
    (start > 0 ? '…' : '') +
    text
      .slice(start, start + SNIPPET.length)
      .replaceAll(/\s+/g, ' ')
      .toWellFormed()
  )
}

export function apply(ctx: Context): void {
  const { database, sessionPersistence: store } = ctx
  let opened: Promise<TextIndex> | undefined
  const index = (): Promise<TextIndex> =>
    (opened ??= import('./text-index.ts').then(({ TextIndex }) => new TextIndex(database, store)))

  ctx.on('session/deleting', async (id) => (await index()).forget(id))

  ctx.rpc.method('search.sessions', z.object({ query: z.string().trim().max(500) }), async ({ query }) => {
    const { searchableText } = await import('./text-index.ts')
    return (await (await index()).find(query)).flatMap(({ session: sessionId, seq }) => {
      const summary = store.get(sessionId)
      const [event] = store.read(sessionId, { after: seq - 1, before: seq + 1 })
      return summary && event
        ? [{ sessionId, seq, title: summary.title, cwd: summary.cwd, snippet: snippetOf(searchableText(event), query) }]
        : []
    })
  })
}
