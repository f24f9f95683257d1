import {
  BridleError,
  type Disposer,
  type Message,
  type ModelRequest,
  type Session,
  type SessionEvent,
  type SessionEventMap,
  type SessionEventType,
  type SessionHeader,
  type SessionPersistence,
} from '#sdk'
import { foldSurface, type Surface } from './surface.ts'

export interface SessionObserver {
  appended(session: Session, event: SessionEvent): void
  /** Events of another process were read in. */
  caughtUp(session: Session): void
}

export function notFound(id: string): BridleError {
  return new BridleError('SESSION_NOT_FOUND', `There is no session ${id}. \`bridle sessions list\` shows them all.`)
}

export function busy(id: string): BridleError {
  return new BridleError('SESSION_BUSY', `Another Bridle process is running session ${id}. Wait for it, or stop it.`)
}

export class LiveSession implements Session {
  readonly id: string
  readonly events: SessionEvent[] = []
  private surface = { folded: 0, value: foldSurface([]) }
  private readonly unannounced: SessionEvent[] = []
  private lock?: { holds: number; unlock: Disposer }

  constructor(
    public header: SessionHeader,
    private readonly store: SessionPersistence,
    private readonly observer: SessionObserver,
  ) {
    this.id = header.id
  }

  append<Type extends SessionEventType>(type: Type, data: SessionEventMap[Type]): SessionEvent<Type> {
    const release = this.hold()
    try {
      // A copy by way of JSON, so that what is in memory is exactly what a later reader gets from the store.
      const copy: unknown = JSON.parse(JSON.stringify(data))
      const event = { type, seq: this.events.length + 1, time: Date.now(), data: copy } as SessionEvent
      this.store.append(this.id, event)
      this.add(event)
      this.announce(event)
      return event as SessionEvent<Type>
    } finally {
      release()
    }
  }

  sync(): void {
    this.store.sync(this.id)
  }

  hold(): Disposer {
    const lock = (this.lock ??= { holds: 0, unlock: this.takeLock() })
    lock.holds++
    let released = false
    return () => {
      if (released) return
      released = true
      if (--lock.holds > 0) return
      this.lock = undefined
      lock.unlock()
    }
  }

  /** Reads in whatever other processes appended. */
  catchUp(): void {
    if (this.lock) return
    const known = this.events.length
    for (const event of this.store.read(this.id, { after: known })) {
      const expected = this.events.length + 1
      if (event.seq !== expected) {
        throw new BridleError('SESSION_DAMAGED', `Session ${this.id} is damaged: event ${expected} is missing.`)
      }
      this.add(event)
    }
    if (this.events.length > known) this.observer.caughtUp(this)
  }

  deriveMessages(): readonly Message[] {
    return this.currentSurface().messages
  }

  deriveRequest(seq?: number): ModelRequest {
    const { header, messages } = seq === undefined ? this.currentSurface() : foldSurface(this.events.slice(0, seq))
    if (!header) throw new BridleError('NO_REQUEST', `Session ${this.id} had made no request by then.`)
    return { ...header, messages }
  }

  private add(event: SessionEvent): void {
    this.events.push(event)
    // The store is asked, because a move in a copied log is not this session's.
    if (event.type === 'session/moved')
      this.header = { ...this.header, cwd: this.store.get(this.id)?.cwd ?? this.header.cwd }
  }

  /** A listener may append in its turn. That event waits, so that every listener hears the log in order. */
  private announce(event: SessionEvent): void {
    if (this.unannounced.push(event) > 1) return
    for (const next of this.unannounced) this.observer.appended(this, next)
    this.unannounced.length = 0
  }

  private currentSurface(): Surface {
    const { folded, value } = this.surface
    this.surface = { folded: this.events.length, value: foldSurface(this.events.slice(folded), value) }
    return this.surface.value
  }

  private takeLock(): Disposer {
    const unlock = this.store.tryLock(this.id)
    if (!unlock) throw busy(this.id)
    try {
      if (!this.store.get(this.id)) throw notFound(this.id)
      this.catchUp()
      return unlock
    } catch (error) {
      unlock()
      throw error
    }
  }
}
