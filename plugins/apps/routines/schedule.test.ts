import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formOf, scheduleOf } from './form.ts'
import { MAX_COUNTED, type Schedule, type Timing } from './routine.ts'
import { advance, faultOf, resumed, tidy, upcoming } from './schedule.ts'

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR
const at = Date.parse
const NOW = at('2030-01-01T00:00Z')
const cron = (text: string, timeZone = 'UTC'): Timing => ({ schedule: { kind: 'cron', cron: text }, timeZone })
const once = (text: string, timeZone = 'UTC'): Timing => ({ schedule: { kind: 'once', at: text }, timeZone })
const every = (minutes: number): Timing => ({ schedule: { kind: 'interval', minutes }, timeZone: 'UTC' })

/** The firings of a routine that is made at `start` and then sees the clock at each of these times. */
function firingsAt(timing: Timing, start: number, clock: number[]) {
  let cursor = resumed(timing, { anchor: start }, start)
  return clock.flatMap((now) => {
    const moved = advance(timing, cursor, now)
    cursor = moved.cursor
    return moved.firing ? [{ ...moved.firing, now }] : []
  })
}

test.each([
  [cron('0 0 30 2 *'), 'never'],
  [cron('61 * * * *'), 'cron'],
  [cron('61/5 * * * *'), 'cron'],
  [cron('0 22-2 * * *'), 'backwards'],
  [cron('0 22-2/2 * * *'), 'backwards'],
  [cron('0 9 * * FRI-MON'), 'backwards'],
  [cron('0 22-23,0-2 * * FRI-SUN,MON'), undefined],
  [cron('@reboot'), 'cron'],
  [cron('* * * * * *'), 'fields'],
  [cron('2031-01-01T09:00'), 'fields'],
  [cron(''), 'fields'],
  [cron('0 9 * * *', '北京'), 'zone'],
  [cron('0 9 * * *', ''), 'zone'],
  [once('2030-01-01T07:59', 'Asia/Shanghai'), 'past'],
  [once('2030-02-30T09:00'), 'time'],
  [once('2030-02-03T09:00Z'), 'time'],
  [every(0), 'interval'],
  [every(1.5), 'interval'],
  [every(NaN), 'interval'],
  [once('2030-01-01T08:01', 'Asia/Shanghai'), undefined],
  [cron('0 0 29 2 *'), undefined],
  [cron('@daily'), undefined],
])('%j has the fault %s', (timing, fault) => {
  expect(faultOf(tidy(timing), NOW)).toBe(fault)
})

test.each([
  ['0/5 * * * *', [5, 10, 15, 20, 25]],
  ['5/15 * * * *', [5, 20, 35, 50, 65]],
])('%s steps from its first value', (text, minutes) => {
  expect(upcoming(cron(text), 0, NOW, 5).map((time) => (time - NOW) / MINUTE)).toEqual(minutes)
})

test('what a Chinese keyboard types is understood', () => {
  expect(tidy(cron('　３０　８　＊ ＊ １， ３、５ ', ' America／New York'))).toEqual(
    cron('30 8 * * 1,3,5', 'America/New_York'),
  )
  const form = formOf(cron('0 9 * * *').schedule)
  expect(scheduleOf({ ...form, time: '８：０５' })).toEqual(cron('5 8 * * *').schedule)
  expect(scheduleOf({ ...form, repeat: 'interval', amount: '１２' })).toEqual(every(720).schedule)
  expect(scheduleOf({ ...form, time: '24:00' })).toBe('clock')
  expect(scheduleOf({ ...form, repeat: 'weekly', days: [] })).toBe('days')
})

test.each<[Schedule, string]>([
  [cron('5 8 * * *').schedule, 'daily'],
  [cron('0 18 * * 1-5').schedule, 'weekdays'],
  [cron('30 0 * * 0,3').schedule, 'weekly'],
  [cron('0 9 1 * *').schedule, 'custom'],
  [every(90).schedule, 'interval'],
  [every(2880).schedule, 'interval'],
  [once('2030-05-01T07:00:30').schedule, 'once'],
])('%j opens in the editor as %s, and comes back unchanged', (schedule, repeat) => {
  expect(formOf(schedule).repeat).toBe(repeat)
  expect(scheduleOf(formOf(schedule))).toEqual(schedule)
})

test('a time that daylight saving skips or repeats fires once that day', () => {
  const from = (text: string, start: string) => upcoming(cron(text, 'America/New_York'), 0, at(start), 2)
  expect(from('30 2 * * *', '2030-03-10T00:00Z')).toEqual([at('2030-03-10T03:00-04:00'), at('2030-03-11T02:30-04:00')])
  expect(from('30 1,14 * * *', '2030-11-03T00:00Z')).toEqual([
    at('2030-11-03T01:30-04:00'),
    at('2030-11-03T14:30-05:00'),
  ])
  expect(from('30 * * * *', '2030-11-03T05:00Z')).toEqual([at('2030-11-03T01:30-04:00'), at('2030-11-03T01:30-05:00')])
})

test('missed firings become one, and an interval keeps its beat', () => {
  expect(firingsAt(every(60), NOW, [NOW + 5.5 * HOUR, NOW + 5.9 * HOUR, NOW + 6 * HOUR])).toMatchObject([
    { dueAt: NOW + HOUR, count: 5 },
    { dueAt: NOW + 6 * HOUR, count: 1 },
  ])
  expect(firingsAt(cron('* * * * *'), NOW, [NOW + 3650 * DAY])).toMatchObject([{ count: MAX_COUNTED }])
})

test('a clock that was a year ahead does not silence the routine for a year', () => {
  const clock = [NOW + 365 * DAY, NOW + HOUR, NOW + 9 * HOUR, NOW + DAY + 9 * HOUR]
  expect(firingsAt(cron('0 9 * * *'), NOW, clock)).toMatchObject([
    { dueAt: NOW + 9 * HOUR, count: 365 },
    { dueAt: NOW + DAY + 9 * HOUR, count: 1 },
  ])
})

const ZONES = ['America/New_York', 'Europe/Berlin', 'Australia/Lord_Howe', 'America/Santiago', 'Asia/Shanghai']
/** Shortly before those zones change their clocks. */
const starts = fc
  .constantFrom('03-08', '03-29', '04-05', '09-06', '10-04', '10-25', '11-01')
  .map((day) => at(`2030-${day}T12:00Z`))
const timings = fc.oneof(
  fc.integer({ min: 45, max: 3000 }).map(every),
  fc
    .tuple(
      fc.constantFrom('30 2 * * *', '0 0 * * *', '45 1,2 * * 0', '15 * * * *', '0 */5 * * *'),
      fc.constantFrom(...ZONES),
    )
    .map((pair) => cron(...pair)),
  fc.constantFrom(...ZONES).map((zone) => once('2030-11-03T01:30', zone)),
)
const moves = (min: number, max: number) =>
  fc.array(
    fc.integer({ min: min / MINUTE, max: max / MINUTE }).map((n) => n * MINUTE),
    { minLength: 5, maxLength: 25 },
  )
const SEEDED = { seed: 8, numRuns: 150 }

test('every firing is counted exactly once, through sleeps and a clock that is set back by up to a day', async () => {
  await fc.assert(
    fc.property(timings, starts, moves(-DAY, DAY), (timing, start, steps) => {
      let latest = start
      const clock = steps.map((step) => {
        const now = latest + step
        latest = Math.max(latest, now)
        return now
      })
      const due = upcoming(timing, start, start, (latest - start) / (45 * MINUTE) + 1).filter((time) => time <= latest)
      for (const { dueAt, count, now } of firingsAt(timing, start, clock)) {
        const merged = due.splice(0, count)
        expect(merged[0]).toBe(dueAt)
        expect(merged[count - 1]).toBeLessThanOrEqual(now)
        expect(due[0] ?? Infinity).toBeGreaterThan(now)
      }
      expect(due).toEqual([])
    }),
    SEEDED,
  )
})

test('whatever the clock does, nothing fires early, and no run is for the time of an earlier one', async () => {
  await fc.assert(
    fc.property(timings, starts, moves(-5 * DAY, 5 * DAY), (timing, start, offsets) => {
      let before = -Infinity
      for (const { dueAt, now } of firingsAt(
        timing,
        start,
        offsets.map((offset) => start + offset),
      )) {
        expect(dueAt).toBeGreaterThan(before)
        expect(dueAt).toBeLessThanOrEqual(now)
        before = dueAt
      }
    }),
    SEEDED,
  )
})
