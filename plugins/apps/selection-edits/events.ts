import { z } from 'zod'
import { RELEASE_REASONS } from '#sdk'
import { BOOKKEEPING, event, type EventsOf, json, text } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  locked: 'You asked for a change to a selection in {{path}}: {{wish}}',
  staged: 'The model gave a replacement for the selection.',
  released: 'The selection was left as it was.',
})

const events = {
  /** The next `turn/end` commits or releases it. The message with the wish has the same id. */
  'selection/locked': event(() => ({ id: text, path: text, kind: text, selection: json, wish: text }), {
    tell: ({ path, wish }) => t('locked', { path, wish }),
  }),
  'selection/staged': event(() => ({ replacement: json }), { tell: () => t('staged') }),
  /** For a lock whose turn never began. */
  'selection/released': event(() => ({ reason: z.enum(RELEASE_REASONS) }), { tell: () => t('released') }),
  'selection/taken': event(() => ({ id: text }), BOOKKEEPING),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
