import { z } from 'zod'
import { BOOKKEEPING, event, type EventsOf, text } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  restored: 'You restored a version of the card “{{title}}”.',
  inserted: 'You inserted the card “{{title}}”.',
})

const events = {
  /** A tool's result gives the model this card's errors so far. */
  'card/told': event(() => ({ id: text }), BOOKKEEPING),
  /** The user, and not the model, gave this card its page. */
  'card/chosen': event(() => ({ id: text, how: z.enum(['restored', 'inserted']), title: text }), {
    tell: ({ how, title }) => t(how, { title }),
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
