import { type Context, type EventDefinitions, type SessionEvent, textOf, toolCallsOf } from '#sdk'
import { conversationEvents } from '#sdk/events/conversation'
import { oneLine, outcomeOf, resultOf } from '#sdk/shared'
import { noteVerbatim, noticeOf, outputOf } from '#sdk/front-end'

// Start-up loads the other definitions only when an event needs them.
const CONVERSATION: EventDefinitions = new Map(Object.entries(conversationEvents))

/** Tells each session's progress, in order. The result settles once all that was logged so far has been told. */
export function followProgress(ctx: Context, wanted: (event: SessionEvent) => boolean): () => Promise<void> {
  let told = Promise.resolve()
  ctx.on('session/event', (session, event) => {
    if (!wanted(event)) return
    told = told.then(async () => {
      const line = describeProgress(event, CONVERSATION.has(event.type) ? CONVERSATION : await ctx.host.events())
      const owner = line && ctx.bail('session/owner', session.id)
      if (line) noteVerbatim(owner && owner.parentId ? `[${owner.name}] ${line}` : line)
    })
  })
  return () => told
}

/** The line that a person watching a run wants to see for an event, if any. */
function describeProgress(event: SessionEvent, definitions: EventDefinitions): string | undefined {
  const { type, data } = event
  const indent = type.startsWith('tool/code-') ? '  ' : ''
  switch (type) {
    case 'assistant/message':
      // Turn 0 is the conversation that a forked subagent was given.
      return data.turn > 0 && toolCallsOf(data.message).length > 0 ? textOf(data.message.content).trim() : undefined
    case 'tool/call':
    case 'tool/code-dispatch':
      return `${indent}> ${data.name} ${oneLine(data.arguments)}`
    case 'tool/code-result':
    case 'tool/result': {
      const result = resultOf(data)
      return outcomeOf(result) === 'done' ? undefined : `${indent}  ! ${oneLine(outputOf({ result }))}`
    }
    default:
      return noticeOf(definitions, event)
  }
}
