import { z } from 'zod'
import { PERMISSION_MODES } from '#sdk'
import { BOOKKEEPING, event, flag, rules, text, type EventsOf } from '#sdk/events'

const events = {
  /** In the parent's log. */
  'subagent/started': event(
    () => ({ callId: text, sessionId: text, description: text, background: flag }),
    BOOKKEEPING,
  ),
  /** Its call is about to return its result. A result that goes by message needs no such mark. */
  'subagent/collected': event(() => ({ callId: text }), BOOKKEEPING),
  /** In the child's log, after any conversation that it was given. */
  'subagent/task': event(() => {
    const bounds = z.object({ mode: z.enum(PERMISSION_MODES), conferredOnly: flag, grants: rules }).optional()
    return { parentId: text, description: text, prompt: text, bounds }
  }, BOOKKEEPING),
  'subagent/stopped': event(() => ({})),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
