import { z } from 'zod'
import { RELEASE_REASONS } from '#sdk'
import { event, json, text, type EventsOf } from '#sdk/events'

const events = {
  /** The next `turn/end` commits or releases it. The message with the wish has the same id. */
  'selection/locked': event(() => ({ id: text, path: text, kind: text, selection: json, wish: text })),
  'selection/staged': event(() => ({ replacement: json })),
  /** For a lock whose turn never began. */
  'selection/released': event(() => ({ reason: z.enum(RELEASE_REASONS) })),
  'selection/taken': event(() => ({ id: text })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
