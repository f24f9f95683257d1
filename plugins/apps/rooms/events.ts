import { z } from 'zod'
import type { Avatar } from '#sdk'
import { amount, BOOKKEEPING, event, type EventsOf, text, word } from '#sdk/events'
import { SHARED_MEASURES } from './plan.ts'

const events = {
  /** All that the user decides of a room, but for its folder. */
  'room/plan': event(
    () => ({
      name: text,
      /** Bot ids. */
      members: z.array(text),
      /** Empty for free talk. */
      order: z.array(z.object({ botId: text, instruction: text })),
      maxRounds: amount,
      /** For each exchange, and all its bots together. */
      budget: z.partialRecord(z.enum(SHARED_MEASURES), amount),
    }),
    BOOKKEEPING,
  ),
  'room/seat': event(() => ({ botId: text, sessionId: text }), BOOKKEEPING),
  /** The user's words begin an exchange or join it. A bot's end its turn. */
  'room/said': event(
    () => ({
      id: text,
      /** As it was when it spoke, so that the room stays readable without the bot. Absent for the user. */
      bot: z
        .object({
          id: text,
          name: text,
          avatar: z.object({ icon: word<Avatar['icon']>(), color: word<Avatar['color']>() }),
        })
        .optional(),
      text,
      /** Bot ids, in the order of their mentions. */
      mentions: z.array(text),
    }),
    BOOKKEEPING,
  ),
  /** The first in the queue has the floor. */
  'room/called': event(() => ({ botId: text }), BOOKKEEPING),
  'room/heard': event(() => ({ botId: text, seq: amount }), BOOKKEEPING),
  /** The bot whose turn it was has been deleted. */
  'room/passed': event(() => ({ botId: text }), BOOKKEEPING),
  'room/ended': event(
    () =>
      z.discriminatedUnion('kind', [
        z.object({ kind: z.enum(['finished', 'stopped', 'interrupted']) }),
        z.object({ kind: z.literal('rounds'), limit: amount }),
        z.object({ kind: z.literal('budget'), measure: z.enum(SHARED_MEASURES), limit: amount }),
        z.object({ kind: z.literal('failed'), message: text, name: text.optional() }),
      ]),
    BOOKKEEPING,
  ),
  /** The rounds count from 1 again. */
  'room/continued': event(() => ({}), BOOKKEEPING),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
