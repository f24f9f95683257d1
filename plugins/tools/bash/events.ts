import { z } from 'zod'
import { event, fields, flag, text, type EventsOf } from '#sdk/events'
import type { Access } from './access.ts'

const events = {
  /** `rerun` holds the arguments of the call that would get through. */
  'sandbox/blocked': event(() => {
    const list = z.array(text)
    const blocked: z.ZodType<Access> = z
      .object({ hosts: list, read: list, write: list, env: list, unconfined: flag })
      .partial()
    return { callId: text, blocked, rerun: fields }
  }),
  /** The user took up that offer. */
  'sandbox/rerunning': event(() => ({ callId: text })),
  /** What came of it. */
  'sandbox/rerun': event(() => ({ callId: text, command: text, output: text, isError: flag })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
