import { event, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  begun: 'A summary of the conversation was begun.',
})

const events = {
  /** A summary is being written. */
  'compaction/start': event(() => ({}), { tell: () => t('begun') }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
