import { z } from 'zod'
import { type Context, unlessDamaged } from '#sdk'
import { matchQuery, snippetOf, typedWords, wordsOf } from '#sdk/node'
import type { TextIndex } from './text-index.ts'

export const name = 'session-search'
export const inject = ['database', 'sessionPersistence', 'rpc']

export interface FoundMessage {
  sessionId: string
  seq: number
  title: string
  cwd: string
  time: number
  byUser: boolean
  snippet: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The latest messages that hold every word. */
    'search.sessions'(input: { query: string }): FoundMessage[]
  }
}

const SNIPPET_CHARS = { window: 100, model: 300 }
const MAX_RECALLED = 10

export function apply(ctx: Context): void {
  const { database, sessionPersistence: store } = ctx
  let opened: Promise<TextIndex> | undefined
  const index = (): Promise<TextIndex> =>
    (opened ??= import('./text-index.ts').then(({ TextIndex }) => new TextIndex(database, store)))

  ctx.on('session/deleting', async (id) => (await index()).forget(id))

  async function find(words: string[], length: number, sessions?: string[]): Promise<FoundMessage[]> {
    const { searchableText } = await import('./text-index.ts')
    const found = await (await index()).find(matchQuery(words, sessions ? 'OR' : 'AND'), sessions)
    return found.flatMap(({ session: sessionId, seq }) => {
      const summary = store.get(sessionId)
      const [event] = unlessDamaged(() => store.read(sessionId, { after: seq - 1, before: seq + 1 })) ?? []
      if (!summary || !event) return []
      const { title, cwd } = summary
      return {
        sessionId,
        seq,
        title,
        cwd,
        time: event.time,
        byUser: event.type === 'user/message',
        snippet: snippetOf(searchableText(event), words, length),
      }
    })
  }

  ctx.rpc.method('search.sessions', z.object({ query: z.string().max(500) }), ({ query }) =>
    find(typedWords(query), SNIPPET_CHARS.window),
  )

  ctx.inject(
    ['recall'],
    ({ recall }) =>
      void recall.register({
        id: 'sessions',
        // What was said in another folder is outside the agent's workspace.
        async search(agent, query) {
          const others = store.list().filter(({ id, cwd }) => cwd === agent.workspace.address && id !== agent.id)
          const found = await find(
            wordsOf(query),
            SNIPPET_CHARS.model,
            others.map(({ id }) => id),
          )
          return found
            .slice(0, MAX_RECALLED)
            .map(
              ({ time, title, byUser, snippet }) =>
                `${new Date(time).toISOString().slice(0, 10)}, ${JSON.stringify(title)}, ${byUser ? 'the user' : 'you'}: ${snippet}`,
            )
        },
      }),
  )
}
