import type { SessionEvent, SessionEventType } from '../session-events.ts'
import type { Fold, Session } from '../session.ts'

/** The state after one more event. */
export function foldEvent<State>(fold: Fold<State>, state: State, event: SessionEvent): State {
  const { onCopy } = fold
  const resets =
    event.type === 'session/imported' ? onCopy !== 'keep' : event.type === 'session/forked' && onCopy === 'reset'
  return fold.apply(resets ? fold.init() : state, event)
}

/** Folds the events of a few types afresh, for a state that is too large or too seldom read to be a projection. */
export function foldTypes<State>(session: Session, types: SessionEventType[], fold: Fold<State>): State {
  const events: readonly SessionEvent[] = session.ofType(...types, 'session/imported', 'session/forked')
  return events.reduce((state, event) => foldEvent(fold, state, event), fold.init())
}
