import { atBestEffort, createBatch, type Session } from '#sdk'

const INTERVAL_MS = 100
const MAX_BATCH_CHARS = 8000
/** After this much, a call's live output slows to a glimpse of its end, so that the log stays small. */
const FULL_RATE_CHARS = 200_000
const GLIMPSE = { intervalMs: 2000, chars: 400 }

export interface LiveOutput {
  write(text: string): void
  /** The result is on its way, and supersedes whatever is still waiting. */
  close(): void
}

export function createLiveOutput(session: Session, callId: string): LiveOutput {
  let waiting = ''
  let logged = 0
  let closed = false

  function log(limit: number): void {
    const text = waiting.length > limit ? `\n[…]\n${waiting.slice(-limit)}` : waiting
    waiting = ''
    logged += text.length
    atBestEffort(() => session.append('tool/output', { callId, text }))
  }

  const fullRate = createBatch<void>(INTERVAL_MS, () => log(MAX_BATCH_CHARS))
  const glimpses = createBatch<void>(GLIMPSE.intervalMs, () => log(GLIMPSE.chars))

  return {
    write(text) {
      if (closed || !text) return
      waiting = (waiting + text).slice(-MAX_BATCH_CHARS - 1)
      const batch = logged < FULL_RATE_CHARS ? fullRate : glimpses
      batch.push()
    },
    close() {
      closed = true
      fullRate.drop()
      glimpses.drop()
    },
  }
}
