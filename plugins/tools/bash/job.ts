import { setTimeout as sleep } from 'node:timers/promises'
import type { Disposer, ExitStatus, RunningProcess } from '#sdk'
import { Transcript } from './transcript.ts'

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

  /** Passes on its output until it ends, the time is up or the signal aborts. */
  async watch(ms: number, signal: AbortSignal, onOutput: (text: string) => void): Promise<void> {
    const over = new AbortController()
    const stop = (): void => over.abort()
    signal.addEventListener('abort', stop)
    if (signal.aborted) stop()
    void this.finished.then(stop)
    const unfollow = this.follow(onOutput)
    await sleep(ms, undefined, { signal: over.signal }).catch(() => undefined)
    unfollow()
    signal.removeEventListener('abort', stop)
  }

  follow(listener: (text: string) => void): Disposer {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  stop(): Promise<void> {
    this.process.kill()
    return this.finished
  }

  takeOutput(): string {
    const text = this.unread.text()
    this.unread = new Transcript()
    return text
  }

  private async record(stream: AsyncIterable<string>): Promise<void> {
    for await (const text of stream) {
      this.unread.add(text)
      for (const listener of this.listeners) listener(text)
    }
  }
}
