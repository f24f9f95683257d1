import { z } from 'zod'
import { BOOKKEEPING, event, type EventsOf, notice, text } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  /** `rounds` and `steps` are its limits. */
  'goal/set': event(
    () => ({ text, check: text.optional(), rounds: z.int(), steps: z.int() }),
    notice((goal) => t('set', goal)),
  ),
  /** What the model says of the goal. It counts once the model stops. */
  'goal/claimed': event(() => ({ outcome: z.enum(['reached', 'blocked']), reason: text }), BOOKKEEPING),
  'goal/checking': event(() => ({}), BOOKKEEPING),
  /** The model has stopped once more. `touched` are the changed files that the check rests on, and one that is `blocked` met the sandbox. */
  'goal/round': event(
    () => ({
      round: z.int(),
      progressed: z.boolean(),
      check: z
        .object({ passed: z.boolean(), output: text, touched: z.array(text), blocked: z.boolean().optional() })
        .optional(),
    }),
    notice(({ round, check }) =>
      [
        t(check ? (check.passed ? 'passed' : 'failed') : 'round', { round }),
        ...(check?.blocked ? [t('sandboxed')] : []),
        ...(check?.touched.length ? [t('touched', { paths: check.touched.join(', ') })] : []),
      ].join(' '),
    ),
  ),
  'goal/ended': event(
    () => ({
      outcome: z.enum(['reached', 'claimed', 'blocked', 'stalled', 'limit', 'dropped']),
      reason: text.optional(),
    }),
    { tell: ({ outcome }) => t(outcome) },
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
