import { z } from 'zod'
import { event, text, type EventsOf } from '#sdk/events'

const events = {
  /** A tool's result gives the model this card's errors so far. */
  'card/told': event(() => ({ id: text })),
  /** The user, and not the model, gave this card its page. */
  'card/chosen': event(() => ({ id: text, how: z.enum(['restored', 'inserted']), title: text })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
