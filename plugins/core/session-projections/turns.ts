// Where a session's turns stand. Any loop reads these, and so does everything that watches one.
import type { InboxEntry, Projection } from '#sdk'
import { advanceCall, callIdOf, callsIn } from '#sdk/shared'

function without(entries: InboxEntry[], id: string): InboxEntry[] {
  return entries.some(({ message }) => message.id === id) ? entries.filter(({ message }) => message.id !== id) : entries
}

const inbox: Projection<'inbox'> = {
  key: 'inbox',
  onCopy: 'reset',
  init: () => [],
  apply(entries, { type, data }) {
    if (type === 'inbox/add') return [...without(entries, data.message.id), data]
    if (type === 'inbox/remove') return without(entries, data.id)
    return type === 'user/message' ? without(entries, data.message.id) : entries
  },
}

const progress: Projection<'progress'> = {
  key: 'progress',
  onCopy: 'keep',
  init: () => ({ turn: 0, step: 0, open: false }),
  apply(state, { type, data }) {
    if (type === 'turn/start') return { turn: data.turn, step: 0, open: true }
    if (type === 'step/start') return { ...state, step: data.step }
    return type === 'turn/end' ? { ...state, open: false } : state
  },
}

const latestTurn: Projection<'latestTurn'> = {
  key: 'latestTurn',
  onCopy: 'keep',
  init: () => ({ underWay: false }),
  apply(state, { type, data }) {
    if (type === 'turn/start') return { messageId: data.messageId, underWay: state.underWay && !data.messageId }
    if (type === 'step/start') return state.underWay ? state : { ...state, underWay: true }
    if (type !== 'turn/end') return state
    return { ...state, ending: data.reason, underWay: state.underWay && data.reason.kind !== 'completed' }
  },
}

const pausing: Projection<'pausing'> = {
  key: 'pausing',
  onCopy: 'keep',
  init: () => false,
  apply: (state, { type, data }) => (type === 'turn/pause' ? data.requested : state),
}

const openCalls: Projection<'openCalls'> = {
  key: 'openCalls',
  onCopy: 'reset',
  init: () => [],
  apply(calls, event) {
    if (event.type === 'request/start' || event.type === 'assistant/message') return callsIn(event)
    if (event.type === 'tool/code-dispatch') return [...calls, ...callsIn(event)]
    const id = callIdOf(event)
    if (!calls.some(({ callId }) => callId === id)) return calls
    return calls.map((call) => (call.callId === id ? advanceCall(call, event) : call)).filter(({ result }) => !result)
  },
}

export const TURN_PROJECTIONS: Projection[] = [inbox, progress, latestTurn, pausing, openCalls]
