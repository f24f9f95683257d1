import { event, rules, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  granted: 'You saved a permission for this session.',
  revoked: 'You took back a permission of this session.',
})

const events = {
  'permission/grant': event(() => ({ rules }), { tell: () => t('granted') }),
  'permission/revoke': event(() => ({ key: text }), { tell: () => t('revoked') }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
