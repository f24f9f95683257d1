// When a routine fires. Nothing here reads the clock, and the window uses it too.
import { Cron } from 'croner'
import { orUndefined } from '#sdk/shared/or-undefined'
import { type Cursor, type Firing, MAX_COUNTED, type Schedule, type Timing, wasCorrected } from './routine.ts'

const MINUTE_MS = 60_000
const MAX_INTERVAL_MINUTES = 366 * 24 * 60

const WALL_TIME = /^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d(:[0-5]\d)?$/
const CRON_SHAPE = /^(@\w+|[^\s:]+( [^\s:]+){4})$/

export type Fault = 'zone' | 'time' | 'past' | 'interval' | 'fields' | 'cron' | 'backwards' | 'never'

/** Turns what a Chinese keyboard types, such as `０９：３０` or `1、3`, into ASCII, with single spaces. */
export function plain(typed: string): string {
  return typed.normalize('NFKC').replaceAll('、', ',').replaceAll(/[–—−]/g, '-').replaceAll(/\s+/g, ' ').trim()
}

export function tidy({ schedule, timeZone }: Timing): Timing {
  const zone = plain(timeZone).replaceAll(' ', '_')
  if (schedule.kind === 'interval') return { schedule, timeZone: zone }
  if (schedule.kind === 'once')
    return { schedule: { kind: 'once', at: plain(schedule.at).replace(' ', 'T') }, timeZone: zone }
  return { schedule: { kind: 'cron', cron: plain(schedule.cron).replaceAll(/ ?, ?/g, ',') }, timeZone: zone }
}

export function isSameTiming(a: Timing, b: Timing): boolean {
  return a.timeZone === b.timeZone && JSON.stringify(a.schedule) === JSON.stringify(b.schedule)
}

/** Gives the first firing that is later than a time. */
type Following = (time: number) => number | undefined

function following({ schedule, timeZone: timezone }: Timing, anchor: number): Following {
  if (schedule.kind === 'interval') {
    const period = schedule.minutes * MINUTE_MS
    return (time) => anchor + (Math.floor((time - anchor) / period) + 1) * period
  }
  if (schedule.kind === 'once') {
    const at = new Cron(schedule.at, { timezone }).getOnce()!.getTime()
    return (time) => (at > time ? at : undefined)
  }
  // Under this rule `30 2,14 * * *` too runs once on the days when 02:30 is skipped or repeated.
  // The sloppy ranges are those such as `5/15`.
  const cron = new Cron(schedule.cron, { timezone, fixedTimeRule: 'no-wildcard', sloppyRanges: true })
  return (time) => cron.nextRun(new Date(time))?.getTime()
}

function isZone(timeZone: string): boolean {
  return orUndefined(() => new Intl.DateTimeFormat('en', { timeZone })) !== undefined
}

function faultOfShape(schedule: Schedule): Fault | undefined {
  if (schedule.kind === 'once') return WALL_TIME.test(schedule.at) ? undefined : 'time'
  if (schedule.kind === 'cron') return CRON_SHAPE.test(schedule.cron) ? undefined : 'fields'
  const { minutes } = schedule
  return Number.isInteger(minutes) && minutes >= 1 && minutes <= MAX_INTERVAL_MINUTES ? undefined : 'interval'
}

/** Why a tidy timing cannot be scheduled now. */
export function faultOf(timing: Timing, now: number): Fault | undefined {
  const fault = isZone(timing.timeZone) ? faultOfShape(timing.schedule) : 'zone'
  if (fault) return fault
  const once = timing.schedule.kind === 'once'
  try {
    if (following(timing, now)(now) !== undefined) return undefined
    return once ? 'past' : 'never'
  } catch (error) {
    if (once) return 'time'
    return String(error).includes('From value is larger') ? 'backwards' : 'cron'
  }
}

export function upcoming(timing: Timing, anchor: number, now: number, most: number): number[] {
  const after = following(timing, anchor)
  const times: number[] = []
  for (let time = after(now); time !== undefined && times.length < most; time = after(time)) times.push(time)
  return times
}

/** Goes on from now: it makes up for nothing, and never comes back to a firing that ran. */
export function resumed(timing: Timing, { anchor, lastDueAt }: Omit<Cursor, 'setAt'>, now: number): Cursor {
  return { anchor, lastDueAt, setAt: now, nextAt: following(timing, anchor)(Math.max(now, lastDueAt ?? now)) }
}

/** Moves the cursor up to the clock. All the firings that it passes become one. */
export function advance(timing: Timing, cursor: Cursor, now: number): { cursor: Cursor; firing?: Firing } {
  const { anchor, nextAt: dueAt } = cursor
  if (dueAt === undefined) return { cursor }
  if (wasCorrected(cursor, now)) return { cursor: resumed(timing, cursor, now) }
  if (now < dueAt) return { cursor }

  const after = following(timing, anchor)
  let count = 0
  for (let time = dueAt; time <= now && count < MAX_COUNTED; time = after(time) ?? Infinity) count++
  return { cursor: resumed(timing, { anchor, lastDueAt: dueAt }, now), firing: { dueAt, count } }
}
