import { EventEmitter, once } from 'node:events'
import { z } from 'zod'
import {
  type Agent,
  type Card,
  type CardRef,
  type Context,
  createPluginMessage,
  type JsonObject,
  maskDeep,
  maskFor,
} from '#sdk'
import { servePages } from './card-pages.ts'
import { CardService, MATERIAL } from './card-service.ts'
import { cardTool } from './card-tool.ts'
import { serveLibrary } from './library.ts'
import { cardsProjection, NEWS_ID, newsProjection } from './projections.ts'

export const name = 'cards'
export const inject = [
  'tools',
  'agents',
  'sessions',
  'sessionProjections',
  'rpc',
  'storage',
  'settings',
  'workspaces',
  'policy',
  'framePages',
]

/** How long the tool waits for a window to draw the card, and then for its scripts to run. */
const WAIT_MS = { drawn: 400, loaded: 4000 }

const NEWS = {
  state: 'saved this state',
  error: 'reports an error',
  restored: 'was put back to an earlier version by the user. Its title',
  inserted: 'was added by the user from their library. Its title',
}

const InSession = z.object({ sessionId: z.string() })
const Ref = InSession.extend({ id: z.string() })
const keyOf = ({ sessionId, id }: CardRef): string => `${sessionId}/${id}`

function outlineOf(card: Card | undefined): Pick<Card, 'id' | 'title' | 'versions' | 'updated'> | null {
  return card ? { id: card.id, title: card.title, versions: card.versions, updated: card.updated } : null
}

export function apply(ctx: Context): void {
  const { agents, sessions, sessionProjections, rpc } = ctx
  sessionProjections.register(cardsProjection)
  sessionProjections.register(newsProjection)
  const cards = new CardService(ctx, sessionProjections)
  const loads = new EventEmitter()
  const watched = new Set<CardRef>()
  const cardOf = ({ sessionId, id }: CardRef): Card => cards.get(sessions.open(sessionId), id)

  async function shown(agent: Agent, id: string, signal: AbortSignal): Promise<void> {
    const key = keyOf({ sessionId: agent.id, id })
    const loadsWithin = (ms: number): Promise<unknown> =>
      once(loads, key, { signal: AbortSignal.any([signal, AbortSignal.timeout(ms)]) }).catch(() => false)
    if (!(await loadsWithin(WAIT_MS.drawn)) && [...watched].some((ref) => keyOf(ref) === key))
      await loadsWithin(WAIT_MS.loaded)
  }

  /** A card that has files can quote them, and the model may not see a secret that is in one. */
  async function masked(agent: Agent, text: string): Promise<string> {
    if (!cards.list(agent.session).some(({ files }) => files?.length)) return text
    await ctx.get('secrets')?.learnFile(agent, '.')
    return maskDeep(text, maskFor(agent))
  }

  ctx.tools.register(cardTool(ctx, cards, shown))
  servePages(ctx, cards)
  serveLibrary(ctx, cards)

  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    const news = sessionProjections.stateOf(agent.session, 'cardNews')
    if (decision.kind !== 'enter' || news.length === 0) return decision
    const lines = news.map(({ id, kind, text }) => `Card ${id} ${NEWS[kind]}: ${text}`)
    const content = `News from cards. ${MATERIAL}\n${await masked(agent, lines.join('\n'))}`
    const message = createPluginMessage(name, content, NEWS_ID + news.at(-1)!.seq)
    return { ...decision, messages: [message, ...decision.messages] }
  })

  rpc.method('cards.save', Ref.extend({ state: z.json() }), ({ sessionId, id, state }) =>
    cards.save(sessions.open(sessionId), id, state),
  )
  rpc.method('cards.fail', Ref.extend({ message: z.string() }), ({ sessionId, id, message }) =>
    cards.fail(sessions.open(sessionId), id, message),
  )
  rpc.method('cards.loaded', Ref, (ref) => void loads.emit(keyOf(ref)))
  rpc.method('cards.restore', Ref.extend({ seq: z.int() }), ({ sessionId, id, seq }) =>
    cards.restore(sessions.open(sessionId), id, seq),
  )
  rpc.method('cards.latest', InSession, ({ sessionId }) => outlineOf(cards.list(sessions.open(sessionId)).at(-1)))
  rpc.method('cards.act', Ref.extend({ text: z.string().min(1) }), async ({ sessionId, id, text }) => {
    const agent = await agents.resume(sessionId)
    cards.act(agent, id, await masked(agent, text))
  })
  rpc.method(
    'cards.call',
    Ref.extend({
      name: z.string(),
      args: z.record(z.string(), z.json()) as z.ZodType<JsonObject>,
      attested: z.boolean(),
    }),
    async (input) => {
      const agent = await agents.resume(input.sessionId)
      const card = cardOf(input)
      return (await cards.kindOf(card).call({ ...input, agent, card })) ?? null
    },
  )

  rpc.state(
    'cards.lastUpdated',
    InSession,
    ({ sessionId }) => {
      const updated = cards.list(sessions.open(sessionId)).filter((card) => card.updated)
      return outlineOf(updated.sort((a, b) => b.updated! - a.updated!)[0])
    },
    (refresh, { sessionId }) => ctx.on('session/changed', ({ id }) => void (id === sessionId && refresh())),
  )
  rpc.state(
    'cards.get',
    Ref,
    async (ref) => {
      const card = cardOf(ref)
      if (card.html !== undefined) return { ...card, html: card.html }
      const kind = cards.kindOf(card)
      return { ...card, html: await kind.html(card), opensBeside: kind.opensBeside }
    },
    (refresh, ref) => {
      let last: Card | undefined
      watched.add(ref)
      const unwatch = ctx.on('session/changed', (session) => {
        if (session.id !== ref.sessionId) return
        const now = cards.list(session).find(({ id }) => id === ref.id)
        if (now !== last) refresh()
        last = now
      })
      return [unwatch, () => watched.delete(ref)]
    },
  )
}
