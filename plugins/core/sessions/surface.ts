import {
  createResultMessage,
  isEmptyAnswer,
  type Message,
  type ReplacedSpan,
  type RequestHeader,
  type SessionEvent,
  toolCallsOf,
} from '#sdk'

/** What the model sees of a log. */
export interface Surface {
  header?: RequestHeader
  messages: readonly Message[]
}

const NO_RESULT = 'This call was interrupted and its outcome is unknown. Check what happened before you repeat it.'

/**
 * Each call gets a stand-in result as soon as it is made, which the real one replaces. So results keep the order
 * of their calls however they finish, and no log, wherever it was cut, leaves a call unanswered.
 */
export function foldSurface(events: Iterable<SessionEvent>, from: Surface = { messages: [] }): Surface {
  let { header } = from
  const messages = [...from.messages]
  for (const { type, data } of events) {
    if (type === 'request/header') header = data
    else if (type === 'user/message') messages.push(data.message)
    else if (type === 'assistant/message') messages.push(...withStandIns(data.message))
    else if (type === 'tool/result') replace(messages, spanOf(data.message))
    else if (type === 'context/replace') for (const span of data.spans) replace(messages, span)
  }
  return { header, messages }
}

function withStandIns(message: Message): Message[] {
  const calls = toolCallsOf(message)
  // Providers refuse an assistant message with nothing in it.
  if (isEmptyAnswer(message)) return []
  return [message, ...calls.map(({ id }) => createResultMessage(id, [{ type: 'text', text: NO_RESULT }], true))]
}

function spanOf(message: Message): ReplacedSpan {
  return { first: message.id, last: message.id, message }
}

function replace(messages: Message[], { first, last, message }: ReplacedSpan): void {
  const end = messages.findLastIndex(({ id }) => id === last)
  const start = first === last ? end : messages.findIndex(({ id }) => id === first)
  if (start >= 0 && end >= start) messages.splice(start, end - start + 1, message)
}
