/** Beyond so many, the sessions that were used longest ago rest at once. */
const MAX_IDLE = 6

export interface Idler {
  readonly isInUse: boolean
  /** Frees what can be read again. */
  rest(): void
}

/** Holds each session from its latest use until it rests. Nothing else keeps one alive that nobody uses. */
export class Idleness {
  /** The latest comes last. */
  private readonly timers = new Map<Idler, NodeJS.Timeout>()

  constructor(private readonly idleMs: number) {}

  used(session: Idler): void {
    const known = this.timers.get(session)?.refresh()
    if (!known)
      for (const idle of [...this.timers.keys()].filter((each) => !each.isInUse).slice(0, -MAX_IDLE)) this.rest(idle)
    const timer =
      known ?? setTimeout(() => (session.isInUse ? this.used(session) : this.rest(session)), this.idleMs).unref()
    this.timers.delete(session)
    this.timers.set(session, timer)
  }

  private rest(session: Idler): void {
    clearTimeout(this.timers.get(session))
    this.timers.delete(session)
    session.rest()
  }
}
