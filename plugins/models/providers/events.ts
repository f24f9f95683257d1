import { z } from 'zod'
import { HOW_TO_RAISE, type LocalServer } from '#sdk'
import { amount, event, notice, text, type EventsOf } from '#sdk/events'
import { t } from './messages.ts'

const events = {
  'model/small-window': event(
    () => ({ model: text, contextWindow: amount, server: z.enum(Object.keys(HOW_TO_RAISE) as LocalServer[]) }),
    notice(
      ({ model, contextWindow, server }) =>
        `${t('smallWindow', { model, tokens: contextWindow })}. ${t(`raise.${server}`)}`,
    ),
  ),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
