import { createStore, type StoreApi } from 'zustand'
import { codeOf, type Disposer, LOG_REWOUND, messageOf, type SessionEvent } from '#sdk'
import type { KernelClient } from '#sdk/ui'
import { beginsRows, type FoldScope, foldRows, keyOfMessage, type Row, settleRows } from '#sdk/shared/rows'

const PAGE_EVENTS = 500
const PAGE_ROWS = 40

interface TranscriptState {
  /** Absent until the end of the log has been read. */
  rows?: readonly Row[]
  /** How many of the rows were put in front by paging back. */
  earlierRows: number
  /** The key of the row that was asked for. */
  target?: string
  error?: string
}

export interface Transcript {
  readonly state: StoreApi<TranscriptState>
  /** Reads the end of the log, or back as far as the message at `seq`, then follows it. */
  follow(seq?: number): Disposer
  loadEarlier(this: void): Promise<void>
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
  let paging = false

  async function readPage(before: number | undefined): Promise<SessionEvent[]> {
    try {
      return await kernel.call('sessions.page', { sessionId, before, limit: PAGE_EVENTS })
    } catch (error) {
      if (codeOf(error) === 'DISCONNECTED') return readPage(before)
      throw error
    }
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

  return {
    state,

    follow(seq) {
      let stop: Disposer | undefined
      let wanted = true
      function load(from?: number): void {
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
        load()
      }
      load(seq)
      return () => {
        wanted = false
        stop?.()
      }
    },

    async loadEarlier() {
      if (paging || oldestSeq === undefined || oldestSeq === 1) return
      paging = true
      try {
        const earlier = settleRows(await readBack())
        state.setState(({ rows = [], earlierRows }) => ({
          rows: [...earlier, ...rows],
          earlierRows: earlierRows + earlier.length,
        }))
      } catch (error) {
        fail(error)
      } finally {
        paging = false
      }
    },
  }
}
