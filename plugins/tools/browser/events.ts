import { z } from 'zod'
import { event, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  opened: 'The agent opened {{url}}',
})

const events = {
  /** The first page that a turn opened. */
  'browser/opened': event(() => ({ url: z.string() }), { tell: (data) => t('opened', data) }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
