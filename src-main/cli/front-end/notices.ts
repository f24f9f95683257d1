import { noticeOf, type SessionEvent } from '#sdk'
import { EVENT_DEFINITIONS } from '../../kernel/event-definitions.ts'

export const NOTICES: ReadonlySet<string> = new Set(
  [...EVENT_DEFINITIONS].flatMap(([type, { rank }]) => (rank === 'notice' ? type : [])),
)

export function tell(event: SessionEvent): string | undefined {
  return noticeOf(EVENT_DEFINITIONS, event)
}
