import { z } from 'zod'
import { type Context, type Disposer, requestAt, type Session } from '#sdk'
import { createBatch } from '#sdk/shared'
import { wordingIn } from '#sdk/shared/labels'
import type { ListQuery, Row } from './contract.ts'
import type { Listed, Listing } from './listing.ts'
import type { Outline } from './outline.ts'
import { timelineOf } from './timeline.ts'

export const name = 'trajectory'
export const inject = ['agents', 'host', 'rpc', 'sessions', 'sessionPersistence']

const REFRESH_MS = 200
/** Time passes in a running turn even while nothing is logged. */
const TICK_MS = 1000
const MAX_ROWS = 500
const MAX_JSON_CHARS = 200_000

const sessionId = z.string()
const Query = z.object({
  sessionId,
  search: z.string().max(500),
  opened: z.array(sessionId),
  language: z.enum(['en', 'zh']),
})
const Step = z.object({ sessionId, step: z.int() })

export function apply(ctx: Context): void {
  const { agents, host, rpc, sessions, sessionPersistence: store } = ctx
  /** An outline holds a whole log, and goes with it when the session is idle. */
  const outlines = new WeakMap<Session['events'], Outline>()
  /** Scrolling asks for the same search again and again. */
  let latest: { key: string; listing: Listing } | undefined

  async function outliner(): Promise<(id: string) => Outline> {
    const [{ Outline }, definitions] = await Promise.all([import('./outline.ts'), host.events()])
    return (id) => {
      const session = sessions.open(id)
      const outline = outlines.get(session.events) ?? new Outline(session, definitions)
      outlines.set(session.events, outline)
      return outline.catchUp()
    }
  }

  const outlineOf = async (id: string): Promise<Outline> => (await outliner())(id)
  const isRunning = (id: string): boolean => agents.get(id)?.status === 'running'
  const nowIn = ({ session }: Outline): number =>
    isRunning(session.id) ? Date.now() : (session.events.at(-1)?.time ?? 0)

  async function list(query: ListQuery): Promise<{ listed: Listed[]; toRow(this: void, listed: Listed): Row }> {
    const [outlineNow, wording, { Listing }] = await Promise.all([
      outliner(),
      wordingIn(query.language),
      import('./listing.ts'),
    ])
    const key = JSON.stringify([query.search, query.opened, query.language])
    if (latest?.key !== key)
      latest = { key, listing: new Listing(query, wording, (id) => store.get(id) && outlineNow(id)) }
    const { listing } = latest
    return {
      listed: listing.of(outlineNow(query.sessionId)),
      toRow: (each) => listing.toRow(each, nowIn(each.outline)),
    }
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
      ...(store.get(input.sessionId) ? [sessions.open(input.sessionId).keep()] : []),
      batch.drop,
    ]
  }

  rpc.state(
    'trajectory.timeline',
    z.object({ sessionId }),
    async (input) => {
      // Looking at a session is what brings a turn that was cut off to its close.
      await agents.resume(input.sessionId)
      const outline = await outlineOf(input.sessionId)
      return timelineOf(outline, nowIn(outline))
    },
    changes,
  )

  rpc.state(
    'trajectory.rows',
    Query.extend({ from: z.int().min(0), count: z.int().min(1).max(MAX_ROWS) }),
    async ({ from, count, ...query }) => {
      const { listed, toRow } = await list(query)
      return { total: listed.length, from, rows: listed.slice(from, from + count).map(toRow) }
    },
    changes,
  )

  rpc.method('trajectory.locate', Query.extend({ seq: z.int() }), async ({ seq, ...query }) => {
    const { listed, toRow } = await list(query)
    const index = listed.findIndex(({ entry, depth }) => depth === 0 && entry.seq >= seq)
    return index < 0 ? null : { index, row: toRow(listed[index]!) }
  })

  rpc.state(
    'trajectory.events',
    z.object({ sessionId, seq: z.int() }),
    async (input) => (await outlineOf(input.sessionId)).entries.find(({ seq }) => seq === input.seq)?.events ?? [],
    changes,
  )

  rpc.state(
    'trajectory.step',
    Step,
    async (input) => {
      const { reportOn } = await import('./step-report.ts')
      const outline = await outlineOf(input.sessionId)
      return reportOn(outline, input.step, nowIn(outline))
    },
    changes,
  )

  // A request that was made never changes.
  rpc.state('trajectory.request', Step.extend({ messages: z.int().min(1) }), async (input) =>
    (await import('./step-report.ts')).partsOf(await outlineOf(input.sessionId), input.step, input.messages),
  )

  rpc.method('trajectory.json', Step, (input) => {
    const json = JSON.stringify(requestAt(sessions.open(input.sessionId), input.step), undefined, 2)
    return { json: json.slice(0, MAX_JSON_CHARS).toWellFormed(), cut: json.length > MAX_JSON_CHARS }
  })
}
