import { event, text, type EventsOf } from '#sdk/events'

const events = {
  /** The link dropped during a call with side effects, and what came of the call is not known. */
  'ssh/outcome-unknown': event(() => ({ callId: text })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
