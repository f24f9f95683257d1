import {
  BridleError,
  type Context,
  type Disposer,
  type Projection,
  type ProjectionKey,
  type ProjectionStates,
  type Session,
  type SessionEvent,
  type SessionProjections,
} from '#sdk'
import { foldEvent, PlainService } from '#sdk/shared'
import { TURN_PROJECTIONS } from './turns.ts'

export const name = 'session-projections'

/** To catch up on more events than this, the log is likely read from the store. */
const FAR_BEHIND = 500

interface Progress {
  projection: Projection
  state: ProjectionStates[ProjectionKey]
  applied: number
}

interface Fold {
  projection: Projection
  progress: WeakMap<Session, Progress>
}

function progressOf({ projection, progress }: Fold, session: Session): Progress {
  let current = progress.get(session)
  if (!current) progress.set(session, (current = { projection, state: projection.init(), applied: 0 }))
  return current
}

function advance(current: Progress, event: SessionEvent): void {
  if (current.applied !== event.seq - 1) return
  current.state = foldEvent(current.projection, current.state, event)
  current.applied = event.seq
}

/** A state is brought up to date when it is read. One reading of a long log serves all the projections. */
class Projections extends PlainService implements SessionProjections {
  private readonly folds = new Map<ProjectionKey, Fold>()

  register<Key extends ProjectionKey>(projection: Projection<Key>): Disposer {
    const { key } = projection
    if (this.folds.has(key)) throw new Error(`There is already a projection "${key}".`)
    return this.ctx.effect(() => {
      this.folds.set(key, { projection, progress: new WeakMap() })
      return () => void this.folds.delete(key)
    })
  }

  stateOf<Key extends ProjectionKey>(session: Session, key: Key): ProjectionStates[Key] {
    const fold = this.folds.get(key)
    if (!fold) throw new BridleError('NO_PROJECTION', `No plugin provides the projection "${key}".`)
    const current = progressOf(fold, session)
    const behind = session.length - current.applied
    if (behind <= 0) return current.state as ProjectionStates[Key]
    const others = behind > FAR_BEHIND ? [...this.folds.values()].map((each) => progressOf(each, session)) : []
    for (const event of session.read({ after: current.applied })) {
      advance(current, event)
      for (const other of others) {
        try {
          advance(other, event)
        } catch {
          // It stays at this event, and fails whoever reads it.
        }
      }
    }
    return current.state as ProjectionStates[Key]
  }
}

export function apply(ctx: Context): void {
  const projections = new Projections(ctx, 'sessionProjections')
  for (const projection of TURN_PROJECTIONS) projections.register(projection)
}
