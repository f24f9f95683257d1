import { randomUUID } from 'node:crypto'
import { BridleError, type Bots } from '#sdk'
import { isOpen, type Routine, type RoutineDraft, type Run, type Timing } from './routine.ts'
import { advance, type Fault, faultOf, isSameTiming, resumed, tidy } from './schedule.ts'
import type { RoutineStore } from './store.ts'

const MAX_ROUTINES = 200

const FAULTS: Record<Fault, string> = {
  zone: 'That time zone is unknown. Use a name such as Asia/Shanghai or UTC.',
  time: 'That is not a date and time. Write it as 2030-01-31T09:00, without an offset.',
  past: 'That time has passed. Pick a later one.',
  interval: 'An interval is a whole number of minutes, from 1 minute to 366 days.',
  fields: 'A cron expression has five fields: minute, hour, day, month and weekday.',
  cron: 'That cron expression has a bad value. The ranges are 0-59, 0-23, 1-31, 1-12 and 0-7.',
  backwards: 'A range cannot wrap around. Split it in two: 22-23,0-2 for 22-2, or FRI-SUN,MON for FRI-MON.',
  never: 'That cron expression never fires. Check its day against its month.',
}

/** Throws unless the timing can be scheduled. */
export function checked(given: Timing, now: number): Timing {
  const timing = tidy(given)
  const fault = faultOf(timing, now)
  if (!fault) return timing
  const clock = fault === 'past' ? ` It is now ${new Date(now).toLocaleString('sv', timing)} in that zone.` : ''
  throw new BridleError('BAD_SCHEDULE', FAULTS[fault] + clock)
}

/** The changes that move a routine's cursor. Each is one transaction. */
export class Routines {
  constructor(
    private readonly store: RoutineStore,
    private readonly bots: Bots,
  ) {}

  save(draft: RoutineDraft, id?: string): Routine {
    const { store } = this
    if (!this.bots.find(draft.botId)) throw new BridleError('BOT_NOT_FOUND', 'That bot has been deleted. Pick another.')
    return store.atomically(() => {
      const old = id === undefined ? undefined : store.get(id)
      if (!old && store.list().length >= MAX_ROUTINES)
        throw new BridleError('TOO_MANY', `There are ${MAX_ROUTINES} routines already. Delete one first.`)
      const routine =
        old && isSameTiming(old, tidy(draft))
          ? { ...old, ...draft, ...tidy(draft) }
          : begin({ ...draft, id: id ?? randomUUID(), paused: old?.paused ?? false })
      store.put(routine)
      return routine
    })
  }

  pause(id: string, paused: boolean): void {
    this.store.atomically(() => {
      const routine = this.store.get(id)
      if (routine.paused === paused) return
      const now = Date.now()
      const cursor = paused
        ? { ...routine.cursor, nextAt: undefined }
        : resumed(checked(routine, now), routine.cursor, now)
      this.store.put({ ...routine, paused, cursor })
    })
  }

  /** Adds a run beside the schedule, for the runner to find. */
  runNow(id: string): void {
    this.store.atomically(() => {
      const { name } = this.store.get(id)
      if (isOpen(this.store.history(id, 1)[0]))
        throw new BridleError('ROUTINE_RUNNING', `"${name}" is running already. Wait for that run to end.`)
      this.store.addRun(id, { dueAt: Date.now(), count: 0 }, Date.now())
    })
  }

  /** The run that is still open or else, if a firing is due, a new one. The cursor moves past it in the same write. */
  claim(id: string): Run | undefined {
    const { store } = this
    return store.atomically(() => {
      const [routine, [last]] = [store.find(id), store.history(id, 1)]
      if (!routine) return undefined
      if (isOpen(last)) return last
      const now = Date.now()
      const { cursor, firing } = advance(routine, routine.cursor, now)
      store.put({ ...routine, cursor })
      return firing && store.addRun(id, firing, now)
    })
  }
}

function begin(routine: Omit<Routine, 'cursor'>): Routine {
  const now = Date.now()
  const timing = checked(routine, now)
  const cursor = routine.paused ? { anchor: now, setAt: now } : resumed(timing, { anchor: now }, now)
  return { ...routine, ...timing, cursor }
}
