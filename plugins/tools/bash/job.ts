import type { Disposer, ExitStatus, RunningProcess } from '#sdk'
import { Transcript } from './transcript.ts'

const FIRST_OUTPUT = { silenceMs: 3000, pauseMs: 1000, longestMs: 6000 }

/** A started command, and the output that nobody has taken yet. */
export class Job {
  /** Absent while it runs. */
  exit?: ExitStatus
  readonly finished: Promise<void>
  private unread = new Transcript()
  private readonly listeners = new Set<(text: string) => void>()

  constructor(private readonly process: RunningProcess) {
    this.finished = Promise.all([process.exited, this.record(process.stdout), this.record(process.stderr)]).then(
      ([exit]) => {
        this.exit = exit
      },
    )
  }

  /** Passes on its output until it ends, the time is up or the signal aborts. In place of a time, it takes a promise. */
  async watch(until: number | Promise<unknown>, signal: AbortSignal, onOutput: (text: string) => void): Promise<void> {
    const over = Promise.withResolvers<unknown>()
    const timer = typeof until === 'number' ? setTimeout(over.resolve, until) : void until.then(over.resolve)
    signal.addEventListener('abort', over.resolve)
    const unfollow = this.follow(onOutput)
    if (!signal.aborted) await Promise.race([over.promise, this.finished])
    unfollow()
    clearTimeout(timer)
    signal.removeEventListener('abort', over.resolve)
  }

  /** Settles once it has printed something and paused, as a server does when it is up, or has stayed silent. */
  firstOutput(): Promise<void> {
    const latest = Date.now() + FIRST_OUTPUT.longestMs
    const { promise, resolve } = Promise.withResolvers<void>()
    let timer = setTimeout(resolve, FIRST_OUTPUT.silenceMs).unref()
    const unfollow = this.follow(() => {
      clearTimeout(timer)
      timer = setTimeout(resolve, Math.max(Math.min(FIRST_OUTPUT.pauseMs, latest - Date.now()), 0)).unref()
    })
    return promise.finally(unfollow)
  }

  follow(listener: (text: string) => void): Disposer {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  stop(): Promise<void> {
    this.process.kill()
    return this.finished
  }

  takeOutput(): Transcript {
    const taken = this.unread
    this.unread = new Transcript()
    return taken
  }

  private async record(stream: AsyncIterable<string>): Promise<void> {
    for await (const text of stream) {
      this.unread.add(text)
      for (const listener of this.listeners) listener(text)
    }
  }
}
