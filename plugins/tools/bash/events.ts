import { z } from 'zod'
import { BOOKKEEPING, event, type EventsOf, fields, flag, notice, text } from '#sdk/events'
import type { Access } from '#sdk/shared/access'
import { t } from './messages.ts'

const events = {
  /** `rerun` holds the arguments of the call that would get through. With `settings`, that only saves these Git settings. */
  'sandbox/blocked': event(
    () => {
      const list = z.array(text)
      const blocked: z.ZodType<Access> = z
        .object({ hosts: list, read: list, write: list, env: list, unconfined: flag })
        .partial()
      return { callId: text, blocked, settings: list.optional(), rerun: fields }
    },
    { tell: ({ settings }) => t(settings ? 'heldBack' : 'blocked') },
  ),
  /** Protected paths that appeared during the call, by their new names. */
  'sandbox/renamed': event(
    () => ({ callId: text, paths: z.array(text) }),
    notice(({ paths }) => `${t('renamed')}: ${paths.join(', ')}`),
  ),
  /** The command or job was ended, since the sandbox could not keep this path from it. */
  'sandbox/stopped': event(
    () => ({ callId: text, command: text, path: text }),
    notice(({ command, path }) => `${t('stopped')}: ${command}. ${t('stoppedFor', { path })}`),
  ),
  /** The user took up that offer. */
  'sandbox/rerunning': event(() => ({ callId: text }), BOOKKEEPING),
  /** What came of it. */
  'sandbox/rerun': event(() => ({ callId: text, command: text, output: text, isError: flag }), {
    tell: ({ command, isError }) => `${t(isError ? 'notReran' : 'reran')}: ${command}`,
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
