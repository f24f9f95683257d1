import { z } from 'zod'
import { oneLine } from '#sdk/shared'
import { event, flag, notice, text, type EventsOf } from '#sdk/events'

const events = {
  /** A step went ahead without this server's tools. */
  'mcp/unavailable': event(
    () => ({ server: text, reason: text }),
    notice(({ server, reason }) => `The agent goes on without the MCP server ${server}: ${oneLine(reason)}`),
  ),
  /** A search put these tools on offer. */
  'mcp/found': event(() => ({ tools: z.array(text) })),
  /** What came of a call that an App made. The model does not see it. */
  'mcp/app-call': event(() => ({ callId: text, server: text, tool: text, output: text, isError: flag })),
}
export default events

declare module '#sdk/session-events' {
  interface SessionEventMap extends EventsOf<typeof events> {}
}
