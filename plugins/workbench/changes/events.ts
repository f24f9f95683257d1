import { z } from 'zod'
import { amount, event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  kept: 'You marked changes as reviewed.',
  reverted: 'You reverted the change at line {{line}} of {{path}}.',
  restored: 'You brought back a change that you had reverted.',
})

const events = {
  /** The user has reviewed these files or hunks. A mark names the content too, so a later change is open again. */
  'changes/kept': event(() => ({ marks: z.array(text) }), { tell: () => t('kept') }),
  /** `before` and `after` are the blobs of the whole file. */
  'changes/hunk-reverted': event(() => ({ path: text, line: amount, before: text, after: text }), {
    tell: ({ path, line }) => t('reverted', { path, line }),
  }),
  /** Takes back the revert that was logged at `seq`. */
  'changes/hunk-restored': event(() => ({ seq: amount }), { tell: () => t('restored') }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
