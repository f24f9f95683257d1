import { event, text, type EventsOf } from '#sdk/events'

const events = {
  /** The model read a file in this encoding. Without one, it went back to the guess. */
  'file/encoding': event(() => ({ path: text, encoding: text.optional() })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
