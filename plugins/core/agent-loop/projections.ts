import type { InboxEntry, Projection } from '#sdk'

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The JSON text of the latest `request/header`. */
    requestHeader: string
  }
}

function without(entries: InboxEntry[], id: string): InboxEntry[] {
  return entries.some(({ message }) => message.id === id) ? entries.filter(({ message }) => message.id !== id) : entries
}

export const inbox: Projection<'inbox'> = {
  key: 'inbox',
  stateVersion: 1,
  init: () => [],
  apply(entries, { type, data }) {
    if (type === 'session/imported') return []
    if (type === 'inbox/add') return [...without(entries, data.message.id), data]
    if (type === 'inbox/remove') return without(entries, data.id)
    return type === 'user/message' ? without(entries, data.message.id) : entries
  },
}

export const progress: Projection<'progress'> = {
  key: 'progress',
  stateVersion: 1,
  init: () => ({ turn: 0, step: 0, open: false }),
  apply(state, { type, data }) {
    if (type === 'turn/start') return { turn: data.turn, step: 0, open: true }
    if (type === 'step/start') return { ...state, step: data.step }
    return type === 'turn/end' ? { ...state, open: false } : state
  },
}

export const latestTurn: Projection<'latestTurn'> = {
  key: 'latestTurn',
  stateVersion: 1,
  init: () => ({ underWay: false }),
  apply(state, { type, data }) {
    if (type === 'turn/start') return { messageId: data.messageId, underWay: state.underWay && !data.messageId }
    if (type === 'step/start') return state.underWay ? state : { ...state, underWay: true }
    if (type !== 'turn/end') return state
    return { ...state, ending: data.reason, underWay: state.underWay && data.reason.kind !== 'completed' }
  },
}

export const pausing: Projection<'pausing'> = {
  key: 'pausing',
  stateVersion: 1,
  init: () => false,
  apply: (state, { type, data }) => (type === 'turn/pause' ? data.requested : state),
}

export const requestHeader: Projection<'requestHeader'> = {
  key: 'requestHeader',
  stateVersion: 1,
  init: () => '',
  apply: (state, { type, data }) => (type === 'request/header' ? JSON.stringify(data) : state),
}
