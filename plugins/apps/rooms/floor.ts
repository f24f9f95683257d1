// Who speaks next, as a fold over the room's log.
import type { Projection } from '#sdk'
import type { RoomPlan, Said } from './plan.ts'

/** A bot's right to speak once. */
export interface Call {
  botId: string
  round: number
  /** Its index in the set order. */
  place?: number
  /** It takes up a turn that was cut short. */
  resumes?: true
}

export interface Floor {
  plan?: RoomPlan
  /** By bot id: its session here, and the seq of the room's log up to which it has read. */
  seats: Record<string, { sessionId: string; heard: number }>
  /** The seq of the latest thing said. */
  lastSaid: number
  /** Whether an exchange has begun and not ended. */
  open: boolean
  speaking?: Call & { seq: number }
  /** After an ending, what going on would take up. */
  queue: Call[]
}

declare module '#sdk/session' {
  interface ProjectionStates {
    floor: Floor
  }
}

/** A pass through the order, from the first place of a mentioned bot. Nothing if none of them has a place. */
function passFrom({ order }: RoomPlan, mentions: string[], round: number): Call[] {
  const first = order.findIndex(({ botId }) => mentions.includes(botId))
  return first < 0 ? [] : order.map(({ botId }, place) => ({ botId, round, place })).slice(first)
}

function callsFor(botIds: string[], round: number, queue: Call[] = []): Call[] {
  return botIds.filter((id) => !queue.some(({ botId }) => botId === id)).map((botId) => ({ botId, round }))
}

function begin(plan: RoomPlan, mentions: string[]): Call[] {
  const addressed = mentions.length > 0 ? mentions : plan.members
  return plan.order.length > 0 ? passFrom(plan, addressed, 1) : callsFor(addressed, 1)
}

/** Those whom the user addresses in the middle of an exchange come first, and somebody always answers. */
function join({ speaking, queue }: Floor, plan: RoomPlan, mentions: string[]): Call[] {
  const now = speaking ?? queue[0]
  if (!now) return begin(plan, mentions)
  if (mentions.length === 0) return queue[0]?.round === now.round ? queue : putFirst(queue, [now.botId], now.round)
  return putFirst(queue, mentions, now.round)
}

function putFirst(queue: Call[], botIds: string[], round: number): Call[] {
  const rest = queue.filter((call) => call.place !== undefined || call.resumes || !botIds.includes(call.botId))
  const thisRound = rest.filter((call) => call.round === round)
  return [...callsFor(botIds, round, thisRound), ...rest]
}

/** In a set order only the last place can send the work round again: the others name each other as they pass it on. */
function follow({ queue }: Floor, plan: RoomPlan, { round, place }: Call, mentions: string[]): Call[] {
  if (plan.order.length === 0) return [...queue, ...callsFor(mentions, round + 1, queue)]
  return place === plan.order.length - 1 ? [...queue, ...passFrom(plan, mentions, round + 1)] : queue
}

function afterSaid(state: Floor, { bot, mentions }: Said): Floor {
  const { plan, open, speaking } = state
  if (!plan) return state
  if (!bot) return { ...state, open: true, queue: open ? join(state, plan, mentions) : begin(plan, mentions) }
  return speaking ? { ...state, speaking: undefined, queue: follow(state, plan, speaking, mentions) } : state
}

function fits({ members, order }: RoomPlan, { botId, place }: Call): boolean {
  return place === undefined ? members.includes(botId) : order[place]?.botId === botId
}

export const floor: Projection<'floor'> = {
  key: 'floor',
  onCopy: 'reset',
  init: () => ({ seats: {}, lastSaid: 0, open: false, queue: [] }),
  apply(state, { type, data, seq }) {
    const { seats, speaking, queue } = state
    switch (type) {
      case 'room/plan':
        return { ...state, plan: data, queue: queue.filter((call) => fits(data, call)) }
      case 'room/seat':
        return { ...state, seats: { ...seats, [data.botId]: { sessionId: data.sessionId, heard: 0 } } }
      case 'room/said':
        return afterSaid({ ...state, lastSaid: seq }, data)
      case 'room/called':
        return { ...state, speaking: { ...queue[0]!, seq }, queue: queue.slice(1) }
      case 'room/heard':
        return {
          ...state,
          seats: { ...seats, [data.botId]: { ...seats[data.botId]!, heard: data.seq } },
          // It has read what it was to be called back for, unless more was said meanwhile.
          queue:
            data.seq < state.lastSaid
              ? queue
              : queue.filter(({ botId, place }) => botId !== data.botId || place !== undefined),
        }
      case 'room/passed':
        return { ...state, speaking: undefined }
      case 'room/ended': {
        const cut: Call[] = speaking
          ? [{ botId: speaking.botId, round: speaking.round, place: speaking.place, resumes: true }]
          : []
        return {
          ...state,
          open: false,
          speaking: undefined,
          queue: [...cut.filter((call) => fits(state.plan!, call)), ...queue],
        }
      }
      case 'room/continued': {
        const past = (queue[0]?.round ?? 1) - 1
        return { ...state, open: true, queue: queue.map((call) => ({ ...call, round: call.round - past })) }
      }
      default:
        return state
    }
  },
}
