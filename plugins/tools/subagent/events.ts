import { z } from 'zod'
import { PERMISSION_MODES } from '#sdk'
import { BOOKKEEPING, event, flag, rules, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  stopped: 'The subagent was stopped.',
})

const events = {
  /** In the parent's log. */
  'subagent/started': event(
    () => ({ callId: text, sessionId: text, description: text, background: flag }),
    BOOKKEEPING,
  ),
  /** Its call is about to return its result. A result that goes by message needs no such mark. */
  'subagent/collected': event(() => ({ callId: text }), BOOKKEEPING),
  /** In the child's log, after any conversation that it was given, and again for each further task. */
  'subagent/task': event(() => {
    const bounds = z.object({ mode: z.enum(PERMISSION_MODES), conferredOnly: flag, grants: rules }).optional()
    const names = z.array(text)
    const role = z.object({ name: text, instructions: text, tools: names.optional(), without: names }).optional()
    return { parentId: text, description: text, prompt: text, bounds, role }
  }, BOOKKEEPING),
  'subagent/stopped': event(() => ({}), { tell: () => t('stopped') }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
