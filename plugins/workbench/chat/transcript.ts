import { createStore, type StoreApi } from 'zustand'
import { codeOf, type Disposer, LOG_REWOUND, messageOf, type SessionEvent } from '#sdk'
import type { KernelClient } from '#sdk/ui'
import { beginsRows, type FoldScope, foldRows, keyOfMessage, type Row, settleRows } from '#sdk/shared/rows'
import { untilAnswered } from '#sdk/shared/rpc-client'

const PAGE_EVENTS = 500
const PAGE_ROWS = 40

interface TranscriptState {
  /** Absent until the end of the log has been read. */
  rows?: readonly Row[]
  /** How many of the rows were put in front by paging back. */
  earlierRows: number
  /** The keys of the rows that such a page was put in front of. */
  pageStarts?: readonly string[]
  /** The first rows were put in front ahead of the pages between, so `earlierRows` no longer counts. */
  hasSkipped?: true
  /** The key of the row before which pages are still missing. */
  gapAt?: string
  /** The key of the row that was asked for. */
  target?: string
  error?: string
}

export interface Transcript {
  readonly state: StoreApi<TranscriptState>
  /** Reads the end of the log, or back as far as the message at `seq`, then follows it. */
  follow(this: void, seq?: number): Disposer
  loadEarlier(this: void): Promise<void>
  /** Resolves once the first rows are there. Those between follow. */
  loadStart(this: void): Promise<void>
  /** Resolves once the rows go back to the session's beginning, or reading has failed. */
  loadAll(this: void): Promise<void>
}

/** The part of a session's log that the chat shows. New events are folded in when `nextFrame` calls back. */
export function createTranscript(
  kernel: Pick<KernelClient, 'call' | 'watch'>,
  scope: FoldScope,
  nextFrame: (draw: () => void) => void,
): Transcript {
  const { sessionId } = scope
  const state = createStore<TranscriptState>(() => ({ earlierRows: 0 }))
  let oldestSeq: number | undefined
  let newestSeq = 0
  let paging: Promise<void> | undefined

  function readPage(before: number | undefined): Promise<SessionEvent[]> {
    return untilAnswered(() => kernel.call('sessions.page', { sessionId, before, limit: PAGE_EVENTS }))
  }

  /** A screenful of rows from before those on show. It begins with a whole step, however many pages that takes. */
  async function readBack(): Promise<readonly Row[]> {
    let events: SessionEvent[] = []
    for (;;) {
      const page = await readPage(events[0]?.seq ?? oldestSeq)
      events = [...page, ...events]
      const atBeginning = page.length === 0 || page[0]?.seq === 1
      const start = atBeginning ? 0 : page.findIndex(beginsRows)
      if (start < 0) continue
      const rows = foldRows([], events.slice(start), scope)
      if (!atBeginning && rows.length < PAGE_ROWS) continue
      oldestSeq = atBeginning ? 1 : events[start]?.seq
      newestSeq ||= events.at(-1)?.seq ?? 0
      return rows
    }
  }

  async function readFrom(seq: number | undefined): Promise<Partial<TranscriptState>> {
    const pages = [await readBack()]
    if (seq === undefined) return { rows: pages[0] }
    while ((oldestSeq ?? 0) > seq) pages.push(settleRows(await readBack()))
    const message = (await readPage(seq + 1)).at(-1)
    const rows = pages.reverse().flat()
    const ofPlugin = rows.find((row) => row.kind === 'event' && row.event.seq === seq)
    return { rows, target: ofPlugin?.key ?? (message && keyOfMessage(message)) }
  }

  function fail(error: unknown): void {
    state.setState({ error: messageOf(error) })
  }

  function watch(onRewound: () => void): Disposer {
    const waiting: SessionEvent[] = []
    function draw(): void {
      state.setState(({ rows = [] }) => ({ rows: foldRows(rows, waiting.splice(0), scope), error: undefined }))
    }
    function receive(events: SessionEvent[]): void {
      const scheduled = waiting.length > 0
      for (const event of events) waiting.push(event)
      newestSeq = events.at(-1)?.seq ?? newestSeq
      if (!scheduled) nextFrame(draw)
    }
    function failed(error: unknown): void {
      if (codeOf(error) !== LOG_REWOUND) return fail(error)
      waiting.length = 0
      onRewound()
    }
    return kernel.watch('sessions.events', () => ({ sessionId, after: newestSeq }), receive, failed)
  }

  const hasEarlier = (): boolean => oldestSeq !== undefined && oldestSeq > 1

  async function readEarlier(pages: number): Promise<Row[]> {
    const read: Row[][] = []
    try {
      while (read.length < pages && hasEarlier()) read.unshift(settleRows(await readBack()))
    } catch (error) {
      fail(error)
    }
    return read.flat()
  }

  async function putInFront(pages: number): Promise<void> {
    const earlier = await readEarlier(pages)
    state.setState(({ rows = [], earlierRows, pageStarts = [] }) => ({
      rows: [...earlier, ...rows],
      earlierRows: earlierRows + earlier.length,
      pageStarts: [...pageStarts, ...rows.slice(0, 1).map(({ key }) => key)],
    }))
  }

  async function skipToStart(onShown: () => void): Promise<void> {
    const page = await readPage(Math.min(PAGE_EVENTS + 1, oldestSeq!))
    const first = settleRows(foldRows([], page.slice(0, Math.max(0, page.findLastIndex(beginsRows))), scope))
    if (first.length === 0) return putInFront(Infinity)
    state.setState(({ rows = [], pageStarts = [] }) => ({
      rows: [...first, ...rows],
      hasSkipped: true,
      gapAt: rows[0]!.key,
      pageStarts: [...pageStarts, rows[0]!.key],
    }))
    onShown()
    const earlier = await readEarlier(Infinity)
    // After a restore, the rows are another log's.
    if (state.getState().gapAt === undefined) return
    state.setState(({ rows = [] }) => ({ rows: [...earlier, ...rows.slice(first.length)], gapAt: undefined }))
  }

  function load(pages: number): Promise<void> {
    if (hasEarlier()) paging ??= putInFront(pages).finally(() => (paging = undefined))
    return paging ?? Promise.resolve()
  }

  return {
    state,

    follow(seq) {
      let stop: Disposer | undefined
      let wanted = true
      function begin(from?: number): void {
        readFrom(from).then((first) => {
          state.setState(first)
          if (wanted) stop = watch(loadAfresh)
        }, fail)
      }
      function loadAfresh(): void {
        stop?.()
        oldestSeq = undefined
        newestSeq = 0
        state.setState({ earlierRows: 0 }, true)
        begin()
      }
      begin(seq)
      return () => {
        wanted = false
        stop?.()
      }
    },

    loadEarlier: () => load(1),

    async loadStart() {
      // oxlint-disable-next-line no-unmodified-loop-condition
      while (paging && !state.getState().hasSkipped) await paging
      if (paging || !hasEarlier()) return
      await new Promise<void>((shown) => {
        paging = skipToStart(shown)
          .catch(fail)
          .finally(() => ((paging = undefined), shown()))
      })
    },

    async loadAll() {
      await paging
      await load(Infinity)
    },
  }
}

/** The rows of a whole session, as they are now. */
export async function readRows(
  kernel: Pick<KernelClient, 'call' | 'watch'>,
  sessionId: string,
): Promise<readonly Row[]> {
  const { state, follow, loadAll } = createTranscript(kernel, { sessionId, shownTypes: new Set() }, () => {})
  const stop = follow()
  await new Promise((resolve) => state.subscribe(resolve))
  await loadAll().finally(stop)
  const { rows = [], error } = state.getState()
  if (error) throw new Error(error)
  return rows
}
