import { event, rules, text, type EventsOf } from '#sdk/events'

const events = {
  'permission/grant': event(() => ({ rules })),
  'permission/revoke': event(() => ({ key: text })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
