import { z } from 'zod'
import { event, type EventsOf, notice, text } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  /** `errors` are the first of `count`. */
  'language-server/errors': event(
    () => ({
      server: text,
      count: z.int(),
      errors: z.array(z.object({ path: text, line: z.int(), column: z.int(), message: text })),
    }),
    notice(({ server, count }) => t('found', { server, count })),
  ),
  /** So many changed files were left out. */
  'language-server/skipped': event(
    () => ({ server: text, count: z.int() }),
    notice((data) => t('skipped', data)),
  ),
  'language-server/failed': event(
    () => ({ server: text, reason: text }),
    notice((data) => t('failed', data)),
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
