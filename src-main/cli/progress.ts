import { HOW_TO_RAISE, type SessionEvent, textOf, toolCallsOf, type TurnEndReason } from '#sdk'

const LINE_LENGTH = 160
const OUTCOMES = {
  done: 'done',
  'not-done': 'not done',
  unknown: 'outcome unknown, not run again',
  asking: 'was waiting for approval',
  'not-started': 'had changed nothing',
  'under-way': 'goes on where it was',
}

function shorten(text: string): string {
  const line = text
    .slice(0, LINE_LENGTH * 2)
    .replaceAll(/\s+/g, ' ')
    .trim()
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH).toWellFormed()}…` : line
}

/** The line that a person watching a run wants to see for an event, if any. */
export function describeProgress({ type, data }: SessionEvent): string | undefined {
  switch (type) {
    case 'assistant/message':
      // Turn 0 is the conversation that a forked subagent was given.
      return data.turn > 0 && toolCallsOf(data.message).length > 0 ? textOf(data.message.content).trim() : undefined
    case 'tool/call':
      return `> ${data.name} ${shorten(data.arguments)}`
    case 'tool/code-dispatch':
      return `  > ${data.name} ${shorten(data.arguments)}`
    case 'tool/code-result':
    case 'tool/result': {
      const failed = data.message.content.some((block) => block.type === 'tool-result' && block.isError)
      return failed ? `${type === 'tool/result' ? '' : '  '}  ! ${shorten(textOf(data.message.content))}` : undefined
    }
    case 'recovery/report':
      return data.calls
        .map(({ name, subject = '', outcome }) => `Interrupted: ${name} ${shorten(subject)} (${OUTCOMES[outcome]})`)
        .join('\n')
    case 'context/replace':
      return (
        data.report && `Compacted the conversation from about ${data.report.before} to ${data.report.after} tokens.`
      )
    case 'request/queued':
      return 'The provider is busy and has the request in its queue. Waiting for the answer.'
    case 'model/images-rejected':
      return `${data.failure.message} The model answered without seeing ${data.names.join(', ')}.`
    case 'model/small-window':
      return `Warning: ${data.model} has a window of only ${data.contextWindow} tokens. ${HOW_TO_RAISE[data.server]}`
    case 'model/fallback':
      return `${data.failure.message} ${data.to} takes over from ${data.from}.`
    case 'mcp/unavailable':
      return `Warning: MCP server ${data.server}: ${shorten(data.reason)}`
    case 'budget/unpriced':
      return `Warning: ${data.model} has no known prices, so the limit on cost cannot be kept.`
    case 'checkpoint/turn': {
      const more = data.count > data.paths.length ? ` and ${data.count - data.paths.length} more` : ''
      const changed = data.count > 0 ? `Changed: ${data.paths.join(', ')}${more}` : ''
      return [changed, data.complete ? '' : 'Not all of this turn can be undone.'].filter(Boolean).join('\n')
    }
    case 'request/retry':
      return `${data.failure.message} Trying again in ${Math.ceil(data.delayMs / 1000)} s.`
    default:
      return undefined
  }
}

export function describeEnding(reason: TurnEndReason): string {
  switch (reason.kind) {
    case 'error':
      return reason.error.message
    case 'blocked':
      return reason.reason ?? 'A plugin stopped the turn.'
    case 'max-tokens':
      return "The answer was cut off at the model's output limit."
    default:
      return 'The turn was stopped before it was finished.'
  }
}
