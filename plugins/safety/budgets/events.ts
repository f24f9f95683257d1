import { z } from 'zod'
import { type Measure, MEASURES } from '#sdk'
import { amount, event, notice, text, type EventsOf } from '#sdk/events'
import { type Scope, SCOPES } from './limits.ts'
import { t } from './messages.ts'

const place = (): { scope: z.ZodType<Scope>; measure: z.ZodType<Measure> } => ({
  scope: z.enum(SCOPES),
  measure: z.enum(MEASURES),
})

const events = {
  /** It holds while the limit that is set is still `over`, which is `null` for none. */
  'budget/raised': event(() => ({ ...place(), limit: amount, over: amount.nullable().optional() }), {
    tell: ({ limit }) => t('raised', { limit }),
  }),
  /** The limit that was raised has been set anew. */
  'budget/raise-lapsed': event(place, { tell: () => t('lapsed') }),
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
