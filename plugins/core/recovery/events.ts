import { z } from 'zod'
import { oneLine } from '#sdk/shared'
import { event, notice, text, type EventsOf } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  'recovery/report': event(
    () => {
      /** `asking`, `not-started` and `under-way` calls are taken up again by Continue. */
      const outcome = z.enum(['done', 'not-done', 'unknown', 'asking', 'not-started', 'under-way'])
      return { calls: z.array(z.object({ name: text, subject: text.optional(), outcome })) }
    },
    notice(({ calls }) =>
      calls
        .map(({ name, subject = '', outcome }) =>
          t('interrupted', { call: oneLine(`${name} ${subject}`), outcome: t(outcome).toLowerCase() }),
        )
        .join('\n'),
    ),
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
