import { z } from 'zod'
import { event, type EventsOf } from '#sdk/events'

const events = {
  /** The first page that a turn opened. */
  'browser/opened': event(() => ({ url: z.string() })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
