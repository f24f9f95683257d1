import { setTimeout as sleep } from 'node:timers/promises'
import { isOpen, type RoutineRow, wasCorrected } from './routine.ts'

/** A timer knows nothing of sleep or of a clock that is set, so a long wait looks at the clock this often. */
const LOOK_MS = 60_000

export interface AlarmOptions {
  list(this: void): RoutineRow[]
  /** Does what is due. It never rejects, and resolves to false if that has to be tried again later. */
  attend(this: void, id: string): Promise<boolean>
  retryMs: number
  signal: AbortSignal
}

/** How long until a routine needs attending to. */
function waitFor({ cursor, lastRun }: RoutineRow, now: number): number {
  if (isOpen(lastRun)) return 0
  if (cursor.nextAt === undefined) return Infinity
  return wasCorrected(cursor, now) ? 0 : cursor.nextAt - now
}

/** One timer for all routines, and none while nothing is to come. */
export class Alarm {
  private readonly attended = new Set<string>()
  private timer?: NodeJS.Timeout

  constructor(private readonly options: AlarmOptions) {
    options.signal.addEventListener('abort', () => clearTimeout(this.timer))
  }

  /** Starts what is due, and sets the timer for the rest. */
  check(): void {
    clearTimeout(this.timer)
    if (this.options.signal.aborted) return
    const now = Date.now()
    let soonest = Infinity
    for (const routine of this.options.list()) {
      if (this.attended.has(routine.id)) continue
      const wait = waitFor(routine, now)
      if (wait <= 0) void this.attend(routine.id)
      else soonest = Math.min(soonest, wait)
    }
    if (soonest < Infinity) this.timer = setTimeout(() => this.check(), Math.min(soonest, LOOK_MS))
  }

  private async attend(id: string): Promise<void> {
    const { attend, retryMs, signal } = this.options
    this.attended.add(id)
    if (!(await attend(id))) await sleep(retryMs, undefined, { signal }).catch(() => {})
    this.attended.delete(id)
    this.check()
  }
}
