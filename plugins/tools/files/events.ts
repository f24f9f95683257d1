import { event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  chosen: 'The model reads {{path}} as {{encoding}}.',
  guessed: 'Bridle chooses the encoding of {{path}} again.',
})

const events = {
  /** The model read a file in this encoding. Without one, it went back to the guess. */
  'file/encoding': event(() => ({ path: text, encoding: text.optional() }), {
    tell: ({ path, encoding }) => (encoding ? t('chosen', { path, encoding }) : t('guessed', { path })),
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
