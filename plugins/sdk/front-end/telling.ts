import type { EventDefinitions, SessionEvent, TurnEndReason } from '#sdk'

export function noticeTypesOf(definitions: EventDefinitions): string[] {
  return [...definitions].flatMap(([type, { rank }]) => (rank === 'notice' ? type : []))
}

/** What someone who follows a session without the window is told of an event, if anything. */
export function noticeOf(definitions: EventDefinitions, { type, data }: SessionEvent): string | undefined {
  const definition = definitions.get(type)
  return definition?.rank === 'notice' ? definition.tell?.(data as never) : undefined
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
