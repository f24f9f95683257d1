import { z } from 'zod'
import { MEASURES } from '#sdk'
import { amount, event, notice, text, type EventsOf } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  'budget/raised': event(() => ({ scope: z.enum(['turn', 'session']), measure: z.enum(MEASURES), limit: amount })),
  /** There is a limit on cost, and this model has no prices to count it by. */
  'budget/unpriced': event(
    () => ({ model: text }),
    notice((data) => t('unpriced', data)),
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
