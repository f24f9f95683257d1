export interface WaitLimits {
  /** How long the server may send nothing at all. */
  idleSeconds: number
  /** How long it may send only keep-alives. */
  queueSeconds: number
  /** After this long, keep-alives in place of an answer are reported. Some servers begin every answer with one. */
  noticeSeconds: number
}

/** Decides how long one answer is waited for. */
export class Patience {
  /** The limit that ran out. */
  exceeded?: 'idleSeconds' | 'queueSeconds'
  private readonly started = performance.now()
  private readonly silence: NodeJS.Timeout
  private standstill?: NodeJS.Timeout
  private isOver = false
  private onQueued?: () => void

  constructor(
    private readonly limits: WaitLimits,
    private readonly giveUp: () => void,
  ) {
    this.silence = this.timer('idleSeconds')
  }

  readonly keptAlive = (): void => {
    if (this.isOver) return
    this.silence.refresh()
    this.standstill ??= this.timer('queueSeconds')
    if (performance.now() - this.started >= this.limits.noticeSeconds * 1000) this.onQueued?.()
  }

  progressed(): void {
    this.silence.refresh()
    this.standstill?.refresh()
    this.onQueued = undefined
  }

  /** The events, and `queued` once if the server keeps the request waiting before the answer begins. */
  async *watch<Event>(events: AsyncIterable<Event>): AsyncGenerator<Event | 'queued'> {
    const queued = new Promise<'queued'>((resolve) => (this.onQueued = () => resolve('queued')))
    const iterator = events[Symbol.asyncIterator]()
    try {
      for (;;) {
        const next = iterator.next()
        if (this.onQueued && (await Promise.race([next, queued])) === 'queued') {
          this.onQueued = undefined
          yield 'queued'
        }
        const { done, value } = await next
        if (done) return
        yield value
      }
    } finally {
      // Not awaited: while a read is pending, it ends only when the request is aborted.
      void iterator.return?.()
    }
  }

  end(): void {
    this.isOver = true
    clearTimeout(this.silence)
    clearTimeout(this.standstill)
  }

  private timer(limit: 'idleSeconds' | 'queueSeconds'): NodeJS.Timeout {
    return setTimeout(() => {
      this.exceeded ??= limit
      this.giveUp()
    }, this.limits[limit] * 1000)
  }
}
