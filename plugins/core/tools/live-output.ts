import { type Agent, maskDeep, maskFor } from '#sdk'
import { atBestEffort, createBatch } from '#sdk/shared'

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

export function createLiveOutput(agent: Agent, callId: string): LiveOutput {
  let waiting = ''
  /** It may be the start of a secret. */
  let heldBack = ''
  let logged = 0
  let closed = false

  function log(limit: number): void {
    const text = waiting.length > limit ? `\n[…]\n${waiting.slice(-limit)}` : waiting
    waiting = ''
    logged += text.length
    atBestEffort(() => agent.session.append('tool/output', { callId, text }))
  }

  const fullRate = createBatch<void>(INTERVAL_MS, () => log(MAX_BATCH_CHARS))
  const glimpses = createBatch<void>(GLIMPSE.intervalMs, () => log(GLIMPSE.chars))

  return {
    write(piece) {
      if (closed) return
      const mask = maskFor(agent)
      const all = heldBack + piece
      const end = all.length - Math.min(mask?.unfinished(all) ?? 0, MAX_BATCH_CHARS)
      heldBack = all.slice(end)
      const text = maskDeep(all.slice(Math.max(end - 2 * MAX_BATCH_CHARS, 0), end), mask)
      if (!text) return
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
