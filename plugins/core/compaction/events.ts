import { event, type EventsOf } from '#sdk/events'

const events = {
  /** A summary is being written. */
  'compaction/start': event(() => ({})),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
