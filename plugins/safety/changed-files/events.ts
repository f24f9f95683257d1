import { z } from 'zod'
import { event, text, type EventsOf } from '#sdk/events'

const events = {
  /** The model was told that these files are no longer as it saw them. */
  'file/changed': event(() => ({ paths: z.array(text) })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
