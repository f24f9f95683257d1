import {
  BridleError,
  type Context,
  type Disposer,
  foldEvent,
  PlainService,
  type Projection,
  type ProjectionKey,
  type ProjectionStates,
  type Session,
  type SessionProjections,
} from '#sdk'
import { TURN_PROJECTIONS } from './turns.ts'

export const name = 'session-projections'

interface Fold {
  projection: Projection
  progress: WeakMap<Session, { state: ProjectionStates[ProjectionKey]; applied: number }>
}

/** A state is brought up to date when it is read, so a projection that nobody reads costs nothing. */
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
    const { projection, progress } = fold
    const current = progress.get(session) ?? { state: projection.init(), applied: 0 }
    progress.set(session, current)
    for (; current.applied < session.events.length; current.applied++) {
      current.state = foldEvent(projection, current.state, session.events[current.applied]!)
    }
    return current.state as ProjectionStates[Key]
  }
}

export function apply(ctx: Context): void {
  const projections = new Projections(ctx, 'sessionProjections')
  for (const projection of TURN_PROJECTIONS) projections.register(projection)
}
