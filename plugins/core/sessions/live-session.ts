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
import type { Idleness, Idler } from './idleness.ts'
import { LogReader, notFound, PAGE } from './log-reader.ts'
import { foldSurface, type Surface } from './surface.ts'

export interface SessionObserver {
  appended(session: Session, event: SessionEvent): void
  /** Events of another process were read in. */
  caughtUp(session: Session): void
}

const NOTHING_FOLDED = { folded: 0, value: foldSurface([]) }

export function busy(id: string): BridleError {
  return new BridleError('SESSION_BUSY', `Another Bridle process is running session ${id}. Wait for it, or stop it.`)
}

export class LiveSession implements Session, Idler {
  readonly id: string
  deleted = false
  private readonly log: LogReader
  private surface = NOTHING_FOLDED
  private readonly unannounced: SessionEvent[] = []
  private lock?: { holds: number; unlock: Disposer }
  private readonly keepers = new Set<object>()

  constructor(
    public header: SessionHeader,
    private readonly store: SessionPersistence,
    private readonly observer: SessionObserver,
    private readonly idleness: Idleness,
  ) {
    this.id = header.id
    this.log = new LogReader(header.id, store)
    this.used().catchUp()
  }

  get length(): number {
    return this.log.length
  }

  get isInUse(): boolean {
    return this.lock !== undefined || this.keepers.size > 0
  }

  get events(): readonly SessionEvent[] {
    return this.used().all()
  }

  read({ after = 0, before = Infinity } = {}): Iterable<SessionEvent> {
    const upTo = Math.min(before - 1, this.length)
    // Each step reads the latest few events many times.
    return upTo - after < PAGE ? this.used().page(after, upTo) : this.readPages(after, upTo, before === Infinity)
  }

  ofType<Type extends SessionEventType>(...types: Type[]): readonly SessionEvent<Type>[] {
    return this.used().ofType(types) as SessionEvent<Type>[]
  }

  findLast<Type extends SessionEventType>(
    types: Type | Type[],
    test: (event: SessionEvent<Type>) => boolean = () => true,
    before = Infinity,
  ): SessionEvent<Type> | undefined {
    const wanted = typeof types === 'string' ? [types] : types
    return this.used().findLast(wanted, test as never, Math.min(before - 1, this.length)) as SessionEvent<Type>
  }

  append<Type extends SessionEventType>(type: Type, data: SessionEventMap[Type]): SessionEvent<Type> {
    const release = this.hold()
    try {
      // A copy by way of JSON, so that what is in memory is exactly what a later reader gets from the store.
      const copy: unknown = JSON.parse(JSON.stringify(data))
      const event = { type, seq: this.length + 1, time: Date.now(), data: copy } as SessionEvent
      this.store.append(this.id, event)
      this.log.add(event)
      if (type === 'session/moved') this.followMove()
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
    if (this.deleted) throw notFound(this.id)
    const lock = (this.lock ??= { holds: 0, unlock: this.takeLock() })
    lock.holds++
    let released = false
    return () => {
      if (released) return
      released = true
      if (--lock.holds > 0) return
      this.lock = undefined
      lock.unlock()
      this.used()
    }
  }

  keep(): Disposer {
    const keeper = {}
    this.keepers.add(keeper)
    this.used()
    return () => void this.keepers.delete(keeper)
  }

  /** Learns of whatever other processes appended. */
  catchUp(): void {
    if (this.lock || this.deleted || !this.log.catchUp()) return
    this.used()
    this.followMove()
    this.observer.caughtUp(this)
  }

  deriveMessages(): readonly Message[] {
    return this.currentSurface().messages
  }

  deriveRequest(seq?: number): ModelRequest {
    const { header, messages } = seq === undefined ? this.currentSurface() : foldSurface(this.read({ before: seq + 1 }))
    if (!header) throw new BridleError('NO_REQUEST', `Session ${this.id} had made no request by then.`)
    return { ...header, messages }
  }

  rest(): void {
    this.surface = NOTHING_FOLDED
    this.log.forget()
  }

  /** Projections read a log to its end as it is taken up, which saves the model's view a reading of its own. */
  private *readPages(after: number, upTo: number, feedsView: boolean): Generator<SessionEvent> {
    for (const page of this.used().pages(after, upTo)) {
      if (feedsView && page[0]!.seq === this.surface.folded + 1) this.fold(page)
      yield* page
    }
  }

  private used(): LogReader {
    if (!this.lock) this.idleness.used(this)
    return this.log
  }

  /** The store is asked, because a move in a copied log is not this session's. */
  private followMove(): void {
    const cwd = this.store.get(this.id)?.cwd
    if (cwd && cwd !== this.header.cwd) this.header = { ...this.header, cwd }
  }

  /** A listener may append in its turn. That event waits, so that every listener hears the log in order. */
  private announce(event: SessionEvent): void {
    if (this.unannounced.push(event) > 1) return
    for (const next of this.unannounced) this.observer.appended(this, next)
    this.unannounced.length = 0
  }

  private currentSurface(): Surface {
    for (const page of this.used().pages(this.surface.folded, this.length)) this.fold(page)
    return this.surface.value
  }

  private fold(page: SessionEvent[]): void {
    this.surface = { folded: page.at(-1)!.seq, value: foldSurface(page, this.surface.value) }
  }

  private takeLock(): Disposer {
    const unlock = this.store.tryLock(this.id)
    if (!unlock) throw busy(this.id)
    try {
      if (!this.store.get(this.id)) throw notFound(this.id)
      this.catchUp()
      this.used()
      return unlock
    } catch (error) {
      unlock()
      throw error
    }
  }
}
