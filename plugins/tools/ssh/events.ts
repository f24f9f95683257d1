import { event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  unknown: 'The connection dropped during a call, so its outcome is not known.',
})

const events = {
  /** The link dropped during a call with side effects, and what came of the call is not known. */
  'ssh/outcome-unknown': event(() => ({ callId: text }), { tell: () => t('unknown') }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
