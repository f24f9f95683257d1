import type { Projection, ReleaseReason, SelectionLock, SessionEvent, TurnEndReason } from '#sdk'

export const TIMEOUT_CODE = 'SELECTION_TIMEOUT'

/** What a session has borrowed. Only a document's own session has a `document`: the path at its latest wish. */
export interface Loan {
  document?: string
  lock?: SelectionLock
}

type Held = Extract<SelectionLock, { state: 'locked' }>

declare module '#sdk/session' {
  interface ProjectionStates {
    loan: Loan
  }
}

export const loan: Projection<'loan'> = {
  key: 'loan',
  onCopy: 'reset',
  init: () => ({}),
  apply(state, event) {
    const { type, data } = event
    if (type === 'selection/taken') return { document: state.document }
    if (type === 'selection/locked') {
      const { path, ...lock } = data
      return { document: path, lock: { ...lock, state: 'locked' } }
    }
    if (state.lock?.state !== 'locked') return state
    const lock = advance(state.lock, event)
    return lock === state.lock ? state : { ...state, lock }
  },
}

function advance(held: Held, { type, data }: SessionEvent): SelectionLock {
  const { staged, ...lock } = held
  if (type === 'selection/staged') return { ...held, staged: data.replacement }
  if (type === 'selection/released') return { ...lock, state: 'released', reason: data.reason }
  if (type !== 'turn/end') return held
  return data.reason.kind === 'completed' && staged !== undefined
    ? { ...lock, state: 'committed', replacement: staged }
    : { ...lock, state: 'released', ...whyReleased(data.reason) }
}

function whyReleased(ending: TurnEndReason): { reason: ReleaseReason; detail?: string } {
  switch (ending.kind) {
    case 'completed':
      return { reason: 'unchanged' }
    case 'interrupted':
      return { reason: 'interrupted' }
    case 'aborted':
      return { reason: ending.reason.kind === 'disposed' ? 'interrupted' : 'stopped' }
    case 'blocked':
      return ending.code === TIMEOUT_CODE ? { reason: 'timeout' } : { reason: 'stopped', detail: ending.reason }
    case 'error':
      return { reason: 'failed', detail: ending.error.message }
    case 'max-tokens':
      return { reason: 'failed' }
  }
}
