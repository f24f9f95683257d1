import type { SessionEventMap, Spend, TurnEndReason } from '#sdk'

export const MAX_MEMBERS = 12
export const MAX_PLACES = 12
export const MAX_ROUNDS = 100
export const MAX_NAME_CHARS = 60
export const MAX_INSTRUCTION_CHARS = 2000
export const MAX_SAID_CHARS = 50_000

export const SHARED_MEASURES = ['steps', 'tokens', 'cost'] as const

export type RoomPlan = SessionEventMap['room/plan']
export type Place = RoomPlan['order'][number]
export type Said = SessionEventMap['room/said']
export type Speaker = NonNullable<Said['bot']>
export type Ending = SessionEventMap['room/ended']

/** The limit that an exchange has used up, if any. */
export function overBudget({ budget }: RoomPlan, spent: Spend): Ending | undefined {
  const measure = SHARED_MEASURES.find((each) => spent[each] >= (budget[each] ?? Infinity))
  return measure && { kind: 'budget', measure, limit: budget[measure]! }
}

export const ROOM_BUDGET = 'ROOM_BUDGET'

/** What the end of a bot's turn means for the exchange. Nothing if it can go on. */
export function endingAfter(reason: TurnEndReason, name: string): Ending | undefined {
  switch (reason.kind) {
    case 'completed':
    case 'max-tokens':
      return undefined
    case 'interrupted':
      return { kind: 'interrupted' }
    case 'aborted':
      return { kind: reason.reason.kind === 'disposed' ? 'interrupted' : 'stopped' }
    case 'blocked':
      if (reason.code === ROOM_BUDGET) return reason.detail as Ending
      return { kind: 'failed', name, message: reason.reason ?? '' }
    case 'error':
      return { kind: 'failed', name, message: reason.error.message }
  }
}
