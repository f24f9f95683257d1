import type { Projection, SessionEventMap } from '#sdk'

export type Check = NonNullable<SessionEventMap['goal/round']['check']>

export type Goal = SessionEventMap['goal/set'] & {
  /** The `seq` at which it was set, and that at which its present round began. */
  since: number
  roundSince: number
  roundsDone: number
  stepsDone: number
  /** How many of the latest rounds made no progress. */
  idleRounds: number
  /** Whether the model has called a tool in this round. */
  hasActed: boolean
  isChecking: boolean
  lastCheck?: Check
  claim?: SessionEventMap['goal/claimed']
}

declare module '#sdk/session' {
  interface ProjectionStates {
    goal: Goal | null
  }
}

const NEW_ROUND = { hasActed: false, isChecking: false, claim: undefined }

/** An imported file cannot set one, since its check would be run. */
export const goalState: Projection<'goal'> = {
  key: 'goal',
  init: () => null,
  apply(goal, { type, data, seq }) {
    if (type === 'goal/set')
      return { ...data, ...NEW_ROUND, since: seq, roundSince: seq, roundsDone: 0, stepsDone: 0, idleRounds: 0 }
    if (!goal || type === 'goal/ended') return null
    if (type === 'step/start') return { ...goal, stepsDone: goal.stepsDone + 1 }
    if (type === 'tool/call') return { ...goal, hasActed: true }
    if (type === 'goal/claimed') return { ...goal, claim: data }
    if (type === 'goal/checking' || type === 'turn/end') return { ...goal, isChecking: type === 'goal/checking' }
    if (type !== 'goal/round') return goal
    const idleRounds = data.progressed ? 0 : goal.idleRounds + 1
    return { ...goal, ...NEW_ROUND, roundSince: seq, roundsDone: data.round, idleRounds, lastCheck: data.check }
  },
}
