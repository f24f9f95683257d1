import { z } from 'zod'
import { amount, event, text, type EventsOf } from '#sdk/events'

const events = {
  /** The user has reviewed these files or hunks. A mark names the content too, so a later change is open again. */
  'changes/kept': event(() => ({ marks: z.array(text) })),
  /** `before` and `after` are the blobs of the whole file. */
  'changes/hunk-reverted': event(() => ({ path: text, line: amount, before: text, after: text })),
  /** Takes back the revert that was logged at `seq`. */
  'changes/hunk-restored': event(() => ({ seq: amount })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
