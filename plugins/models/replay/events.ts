import { z } from 'zod'
import type { Divergence } from '#sdk'
import { amount, event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  turn: 'Replaying turn {{turn}} of {{turns}}.',
  diverged: 'The replay differed from the recording at step {{step}}.',
  matched: 'The replay has ended.',
})

const events = {
  /** The answers of the turn that follows come from a recording. */
  'replay/turn': event(() => ({ turn: amount, turns: amount }), { tell: (data) => t('turn', data) }),
  'replay/end': event(
    () => {
      const call = z.object({ place: amount, name: text }).optional()
      const divergence: z.ZodType<Divergence> = z.object({ step: amount, summary: text, patch: text, call })
      return { steps: amount, divergence: divergence.optional() }
    },
    { tell: ({ divergence }) => (divergence ? t('diverged', { step: divergence.step }) : t('matched')) },
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
