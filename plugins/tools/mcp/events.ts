import { z } from 'zod'
import { oneLine } from '#sdk/shared'
import { event, flag, notice, text, type EventsOf } from '#sdk/events'
import { defineMessages } from '#sdk/shared/labels'

const t = defineMessages({
  found: 'The model was offered more tools: {{tools}}',
  called: 'An App of {{server}} called {{tool}}.',
})

const events = {
  /** A step went ahead without this server's tools. */
  'mcp/unavailable': event(
    () => ({ server: text, reason: text }),
    notice(({ server, reason }) => `The agent goes on without the MCP server ${server}: ${oneLine(reason)}`),
  ),
  /** A search put these tools on offer. */
  'mcp/found': event(() => ({ tools: z.array(text) }), {
    tell: ({ tools }) => t('found', { tools: tools.join(', ') }),
  }),
  /** What came of a call that an App made. The model does not see it. */
  'mcp/app-call': event(() => ({ callId: text, server: text, tool: text, output: text, isError: flag }), {
    tell: ({ server, tool }) => t('called', { server, tool }),
  }),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
