import type { Agent, BackgroundJob } from '#sdk'
import type { Call, Recording } from './recorder.ts'

interface Watch {
  jobs: Set<BackgroundJob>
  /** Jobs that have ended, and may have written since the last look. */
  ended: Set<BackgroundJob>
  recording?: Recording
  /** How many calls or reverts are looking at the files themselves. */
  pauses: number
  queue: Promise<void>
}

/** Records what background jobs change while no command runs. A session without a job costs nothing. */
export class JobWatch {
  private readonly watches = new Map<string, Watch>()

  constructor(
    private readonly begin: (call: Call) => Promise<Recording>,
    private readonly onError: (agent: Agent, error: unknown) => void,
  ) {}

  /** A job starts within a call, so within `around`. */
  add(agent: Agent, job: BackgroundJob): void {
    const watch = this.watches.get(agent.id)
    if (!watch) return
    watch.jobs.add(job)
    void job.exited.then(() => {
      watch.ended.add(job)
      if (this.watches.get(agent.id) === watch) return this.around(agent, async () => undefined)
    })
  }

  /** Logs what the jobs have changed so far, and leaves the files to `work`, which is given the jobs' commands. */
  async around<Result>(agent: Agent, work: (jobs: string[]) => Promise<Result>): Promise<Result> {
    const watch = this.watches.get(agent.id) ?? {
      jobs: new Set(),
      ended: new Set(),
      pauses: 0,
      queue: Promise.resolve(),
    }
    this.watches.set(agent.id, watch)
    const commands = (): string[] => [...watch.jobs].map(({ command }) => command)
    const inTurn = (step: () => Promise<void>): Promise<void> =>
      (watch.queue = watch.queue.then(step).catch((error: unknown) => this.onError(agent, error)))

    watch.pauses++
    const over = [...watch.ended]
    await inTurn(async () => {
      const { recording } = watch
      watch.recording = undefined
      await recording?.finish()
    })
    for (const job of over) watch.jobs.delete(job)
    try {
      return await work(commands())
    } finally {
      await inTurn(async () => {
        if (--watch.pauses > 0 || this.watches.get(agent.id) !== watch) return
        if (watch.jobs.size === 0) return void this.watches.delete(agent.id)
        watch.recording = await this.begin({ agent, callId: '', effects: [], jobs: commands(), isBetweenCalls: true })
        if ([...watch.jobs].some((job) => !watch.ended.has(job))) return
        await watch.recording.finish()
        this.watches.delete(agent.id)
      })
    }
  }

  has(agent: Agent): boolean {
    return Boolean(this.watches.get(agent.id)?.jobs.size)
  }

  /** Logs what is outstanding, and stops watching one session or all. */
  async close(id?: string): Promise<void> {
    for (const [each, watch] of this.watches) {
      if (id !== undefined && each !== id) continue
      this.watches.delete(each)
      await watch.queue.then(() => watch.recording?.finish()).catch(() => undefined)
    }
  }
}
