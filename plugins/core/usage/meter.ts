import { MEASURES, type Projection, type SessionEvent, type Spend, type TokenUsage } from '#sdk'
import { estimateHeader } from '#sdk/shared'

export interface Meter {
  turn: Spend
  session: Spend
  /** When the clock last started. `null` while no turn runs, or one waits for approval. */
  runningSince: number | null
  inputTokens: number
  cachedTokens: number
  /** Whether some call had no known price, so that the cost is too low. */
  unpriced: boolean
  /** The provider's count of the conversation, up to and including one message. */
  counted?: { tokens: number; messageId: string }
  /** An estimate of the prompt and tools of the latest request. */
  headerTokens?: number
}

declare module '#sdk/session' {
  interface ProjectionStates {
    meter: Meter
    /** The session that its spending also counts against. */
    parent: string | null
  }
}

const NOTHING: Spend = { steps: 0, toolCalls: 0, tokens: 0, cost: 0, seconds: 0 }

export function add(spend: Spend, more: Partial<Spend>): Spend {
  const sum = { ...spend }
  for (const measure of MEASURES) sum[measure] += more[measure] ?? 0
  return sum
}

/** What one event costs, time aside. */
export function spendOf({ type, data }: SessionEvent): Partial<Spend> | undefined {
  if (type === 'step/start') return { steps: 1 }
  if (type === 'tool/start') return { toolCalls: 1 }
  if (type === 'usage/child') return data.spend
  const usage = type === 'assistant/message' || type === 'request/aside' ? data.usage : undefined
  return usage && { tokens: totalTokens(usage), cost: usage.cost }
}

function charge(state: Meter, spend: Partial<Spend>): Meter {
  return { ...state, turn: add(state.turn, spend), session: add(state.session, spend) }
}

export function secondsRunning({ runningSince }: Meter, now: number): number {
  return runningSince === null ? 0 : Math.max(now - runningSince, 0) / 1000
}

function stopClock(state: Meter, now: number): Meter {
  return { ...charge(state, { seconds: secondsRunning(state, now) }), runningSince: null }
}

function countInput(state: Meter, usage: TokenUsage | undefined): Meter {
  if (!usage) return state
  return {
    ...state,
    inputTokens: state.inputTokens + totalTokens(usage) - usage.outputTokens,
    cachedTokens: state.cachedTokens + (usage.cacheReadTokens ?? 0),
    unpriced: state.unpriced || usage.cost === undefined,
  }
}

export const meter: Projection<'meter'> = {
  key: 'meter',
  onCopy: 'keep',
  init: () => ({
    turn: NOTHING,
    session: NOTHING,
    runningSince: null,
    inputTokens: 0,
    cachedTokens: 0,
    unpriced: false,
  }),
  apply(before, event) {
    const spend = spendOf(event)
    const state = spend ? charge(before, spend) : before
    const { type, data, time } = event
    switch (type) {
      case 'turn/start':
        return { ...state, turn: NOTHING, runningSince: time }
      case 'step/end':
      case 'approval/decided':
        return { ...stopClock(state, time), runningSince: time }
      case 'approval/asked':
        return stopClock(state, time)
      case 'turn/end':
        // An interrupted turn is closed whenever it is next opened, which may be days later.
        return data.reason.kind === 'interrupted' ? { ...state, runningSince: null } : stopClock(state, time)
      case 'assistant/message': {
        const counted =
          data.usage?.inputTokens || data.usage?.cacheReadTokens
            ? { tokens: totalTokens(data.usage), messageId: data.message.id }
            : state.counted
        return { ...countInput(state, data.usage), counted }
      }
      case 'request/header':
        return { ...state, headerTokens: estimateHeader(data) }
      case 'request/aside':
        return countInput(state, data.usage)
      case 'context/replace':
        return { ...state, counted: undefined }
      default:
        return state
    }
  },
}

export const parent: Projection<'parent'> = {
  key: 'parent',
  onCopy: 'reset',
  init: () => null,
  apply: (id, { type, data }) => (type === 'session/parent' ? data.sessionId : id),
}

/** All that a call read and wrote, cached or not. */
function totalTokens({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }: TokenUsage): number {
  return inputTokens + outputTokens + cacheReadTokens + cacheWriteTokens
}
