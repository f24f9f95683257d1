import { z } from 'zod'
import { amount, event, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'
import { SHARED_MEASURES } from './chain.ts'

const t = defineMessages({
  stopped: 'The messages between the bots were stopped at their limit.',
})

const events = {
  /** In the conversation of each bot in the chain. */
  'mail/stopped': event(() => ({ chainId: text, measure: z.enum([...SHARED_MEASURES, 'rounds']), limit: amount }), {
    tell: () => t('stopped'),
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
