import { z } from 'zod'
import { event, failure, notice, text, type EventsOf } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  /** The model gets a note in place of each of these images, from here on. */
  'model/images-rejected': event(
    () => ({ names: z.array(text), failure }),
    notice((data) => `${t('rejected', { names: data.names.join(', ') })}: ${data.failure.message}`),
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
