import { z } from 'zod'
import { type Context, createBatch, type Disposer, requestAt, type Session } from '#sdk'
import type { ListQuery, Row } from './contract.ts'
import { type Listed, Listing } from './listing.ts'
import { Outline } from './outline.ts'
import { timelineOf } from './timeline.ts'

export const name = 'trajectory'
export const inject = ['agents', 'rpc', 'sessions', 'sessionPersistence']

const REFRESH_MS = 200
/** Time passes in a running turn even while nothing is logged. */
const TICK_MS = 1000
const MAX_ROWS = 500
const MAX_JSON_CHARS = 200_000

const sessionId = z.string()
const Query = z.object({ sessionId, search: z.string().max(500), opened: z.array(sessionId) })
const Step = z.object({ sessionId, step: z.int() })

export function apply(ctx: Context): void {
  const { agents, rpc, sessions, sessionPersistence: store } = ctx
  const outlines = new WeakMap<Session, Outline>()
  /** Scrolling asks for the same search again and again. */
  let latest: { key: string; listing: Listing } | undefined

  function outlineOf(id: string): Outline {
    const session = sessions.open(id)
    const outline = outlines.get(session) ?? new Outline(session)
    outlines.set(session, outline)
    return outline.catchUp()
  }

  const isRunning = (id: string): boolean => agents.get(id)?.status === 'running'
  const nowIn = ({ session }: Outline): number =>
    isRunning(session.id) ? Date.now() : (session.events.at(-1)?.time ?? 0)

  function list(query: ListQuery): { listed: Listed[]; toRow(this: void, listed: Listed): Row } {
    const key = JSON.stringify([query.search, query.opened])
    if (latest?.key !== key) latest = { key, listing: new Listing(query, (id) => store.get(id) && outlineOf(id)) }
    const { listing } = latest
    return { listed: listing.of(outlineOf(query.sessionId)), toRow: (each) => listing.toRow(each, nowIn(each.outline)) }
  }

  function changes(refresh: () => void, input: { sessionId: string; search?: string; opened?: string[] }): Disposer[] {
    const { search, opened = [] } = input
    const batch = createBatch<void>(REFRESH_MS, refresh)
    const ticker = setInterval(() => isRunning(input.sessionId) && batch.push(), TICK_MS)
    const shown = (id: string): boolean => id === input.sessionId || opened.includes(id) || Boolean(search)
    return [
      ctx.on('session/changed', ({ id }) => void (shown(id) && batch.push())),
      ctx.on('sessions/changed', () => batch.push()),
      () => clearInterval(ticker),
      batch.drop,
    ]
  }

  rpc.state(
    'trajectory.timeline',
    z.object({ sessionId }),
    async (input) => {
      // Looking at a session is what brings a turn that was cut off to its close.
      await agents.resume(input.sessionId)
      const outline = outlineOf(input.sessionId)
      return timelineOf(outline, nowIn(outline))
    },
    changes,
  )

  rpc.state(
    'trajectory.rows',
    Query.extend({ from: z.int().min(0), count: z.int().min(1).max(MAX_ROWS) }),
    ({ from, count, ...query }) => {
      const { listed, toRow } = list(query)
      return { total: listed.length, from, rows: listed.slice(from, from + count).map(toRow) }
    },
    changes,
  )

  rpc.method('trajectory.locate', Query.extend({ seq: z.int() }), ({ seq, ...query }) => {
    const { listed, toRow } = list(query)
    const index = listed.findIndex(({ entry, depth }) => depth === 0 && entry.seq >= seq)
    return index < 0 ? null : { index, row: toRow(listed[index]!) }
  })

  rpc.state(
    'trajectory.events',
    z.object({ sessionId, seq: z.int() }),
    (input) => outlineOf(input.sessionId).entries.find(({ seq }) => seq === input.seq)?.events ?? [],
    changes,
  )

  rpc.state(
    'trajectory.step',
    Step,
    async (input) => {
      const { reportOn } = await import('./step-report.ts')
      const outline = outlineOf(input.sessionId)
      return reportOn(outline, input.step, nowIn(outline))
    },
    changes,
  )

  // A request that was made never changes.
  rpc.state(
    'trajectory.request',
    Step.extend({ messages: z.int().min(1) }),
    async (input) => (await import('./step-report.ts')).partsOf(outlineOf(input.sessionId), input.step, input.messages),
    () => [],
  )

  rpc.method('trajectory.json', Step, (input) => {
    const json = JSON.stringify(requestAt(sessions.open(input.sessionId), input.step), undefined, 2)
    return { json: json.slice(0, MAX_JSON_CHARS).toWellFormed(), cut: json.length > MAX_JSON_CHARS }
  })
}
