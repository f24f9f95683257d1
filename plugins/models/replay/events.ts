import { z } from 'zod'
import type { Divergence } from '#sdk'
import { amount, event, text, type EventsOf } from '#sdk/events'

const events = {
  /** The answers of the turn that follows come from a recording. */
  'replay/turn': event(() => ({ turn: amount, turns: amount })),
  'replay/end': event(() => {
    const call = z.object({ place: amount, name: text }).optional()
    const divergence: z.ZodType<Divergence> = z.object({ step: amount, summary: text, patch: text, call })
    return { steps: amount, divergence: divergence.optional() }
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
