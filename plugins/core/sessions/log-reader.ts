import { BridleError, type SessionEvent, type SessionEventType, type SessionPersistence } from '#sdk'

/** So many of the latest events stay in memory, and up to twice as many. It is also the size of a read from the store. */
export const PAGE = 500

export function notFound(id: string): BridleError {
  return new BridleError('SESSION_NOT_FOUND', `There is no session ${id}. \`bridle sessions list\` shows them all.`)
}

/** Reads one log: its end from memory, and the rest from the store, a page at a time. */
export class LogReader {
  length = 0
  /** The end of the log, without a gap. */
  private recent: SessionEvent[] = []
  /** Once someone has asked for all of it. It grows for as long as they hold it. */
  private whole?: WeakRef<SessionEvent[]>
  private readonly selections = new Map<string, { upTo: number; events: SessionEvent[] }>()

  constructor(
    private readonly id: string,
    private readonly store: SessionPersistence,
  ) {}

  add(event: SessionEvent): void {
    const whole = this.whole?.deref()
    this.length = event.seq
    whole?.push(event)
    if (this.recent !== whole && this.recent.push(event) > 2 * PAGE) this.recent.splice(0, PAGE)
  }

  /** Whether other processes have appended anything. */
  catchUp(): boolean {
    const [last] = this.store.read(this.id, { after: this.length, last: 1 })
    if (!last) return false
    const whole = this.whole?.deref()
    if (whole || (this.length > 0 && last.seq - this.length <= PAGE))
      for (const event of this.stored(this.length, last.seq)) this.add(event)
    else [this.length, this.recent] = [last.seq, []]
    return true
  }

  /** Frees the memory. Everything can still be read. */
  forget(): void {
    this.recent = []
    this.selections.clear()
  }

  all(): readonly SessionEvent[] {
    this.recent = this.whole?.deref() ?? [...this.pages(0, this.length)].flat()
    if (this.whole?.deref() !== this.recent) this.whole = new WeakRef(this.recent)
    return this.recent
  }

  /** The events after one seq, up to and including another. */
  *pages(after: number, upTo: number, types?: readonly SessionEventType[]): Generator<SessionEvent[]> {
    for (let from = after; from < upTo; from += PAGE) yield this.page(from, Math.min(from + PAGE, upTo), types)
  }

  ofType(types: readonly SessionEventType[]): readonly SessionEvent[] {
    const { upTo = 0, events = [] } = this.selections.get(types.join()) ?? {}
    const all = events.concat(...this.pages(upTo, this.length, types))
    this.selections.set(types.join(), { upTo: this.length, events: all })
    return all
  }

  /** What is wanted is mostly near, so the pages start small. */
  findLast(
    types: readonly SessionEventType[],
    test: (event: SessionEvent) => boolean,
    upTo: number,
  ): SessionEvent | undefined {
    for (let to = upTo, size = 16; to > 0; to -= size, size = Math.min(2 * size, PAGE)) {
      const found = this.page(Math.max(to - size, 0), to, types).findLast(test)
      if (found) return found
    }
    return undefined
  }

  page(after: number, upTo: number, types?: readonly SessionEventType[]): SessionEvent[] {
    const skipped = this.length - this.recent.length
    const newer = this.recent.slice(Math.max(after - skipped, 0), Math.max(upTo - skipped, 0))
    const older = after < Math.min(upTo, skipped) ? this.stored(after, Math.min(upTo, skipped), types) : []
    const events = older.length > 0 ? older.concat(newer) : newer
    if (types) return events.filter(({ type }) => types.includes(type))
    if (older.at(-1)?.seq === skipped && this.recent.length < PAGE) this.recent = older.concat(this.recent)
    return events
  }

  private stored(after: number, upTo: number, types?: readonly SessionEventType[]): SessionEvent[] {
    const events = this.store.read(this.id, { after, before: upTo + 1, types })
    if (types || events.length === upTo - after) return events
    if (!this.store.get(this.id)) throw notFound(this.id)
    const missing = after + 1 + events.filter(({ seq }, index) => seq === after + 1 + index).length
    throw new BridleError('SESSION_DAMAGED', `Session ${this.id} is damaged: event ${missing} is missing.`)
  }
}
