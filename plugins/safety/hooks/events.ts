import { z } from 'zod'
import { event, type EventsOf } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  /** A hook that has nothing to say is not logged. */
  'hook/answered': event(
    () => ({
      hook: z.string(),
      outcome: z.enum(['blocked', 'failed', 'said']),
      text: z.string(),
    }),
    { tell: ({ hook, outcome, text }) => `${t(outcome, { hook })}\n${text}` },
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
