import { z } from 'zod'
import { event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  told: 'The model was told of changes to {{paths}}.',
})

const events = {
  /** The model was told that these files are no longer as it saw them. */
  'file/changed': event(() => ({ paths: z.array(text) }), {
    tell: ({ paths }) => t('told', { paths: paths.join(', ') }),
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
