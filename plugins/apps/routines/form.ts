// A schedule as the editor's fields, for people who do not know cron, and back.
import type { Schedule } from './routine.ts'
import { plain } from './schedule.ts'

export const REPEATS = ['daily', 'weekdays', 'weekly', 'interval', 'once', 'custom'] as const
export const UNIT_MINUTES = { days: 24 * 60, hours: 60, minutes: 1 }

export type Unit = keyof typeof UNIT_MINUTES

/** It holds the fields of every way to repeat, so that trying another loses nothing. */
export interface ScheduleForm {
  repeat: (typeof REPEATS)[number]
  time: string
  /** 0 is Sunday. */
  days: number[]
  date: string
  amount: string
  unit: Unit
  cron: string
}

export type FormFault = 'clock' | 'days'

const BLANK: ScheduleForm = {
  repeat: 'daily',
  time: '09:00',
  days: [1],
  date: '',
  amount: '1',
  unit: 'hours',
  cron: '0 9 * * *',
}

const twoDigits = (digits: string): string => digits.padStart(2, '0')

export function formOf(schedule: Schedule): ScheduleForm {
  if (schedule.kind === 'once') {
    const [date = '', time = ''] = schedule.at.split('T')
    return { ...BLANK, repeat: 'once', date, time }
  }
  if (schedule.kind === 'interval') {
    const unit = (['days', 'hours'] as const).find((each) => schedule.minutes % UNIT_MINUTES[each] === 0) ?? 'minutes'
    return { ...BLANK, repeat: 'interval', unit, amount: String(schedule.minutes / UNIT_MINUTES[unit]) }
  }
  const { cron } = schedule
  const [, minute, hour, days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6](?:,[0-6])*)$/.exec(cron) ?? []
  if (!minute || !hour || !days) return { ...BLANK, repeat: 'custom', cron }
  const form = { ...BLANK, cron, time: `${twoDigits(hour)}:${twoDigits(minute)}` }
  if (days === '*') return form
  return days === '1-5'
    ? { ...form, repeat: 'weekdays' }
    : { ...form, repeat: 'weekly', days: days.split(',').map(Number) }
}

export function scheduleOf({ repeat, time, days, date, amount, unit, cron }: ScheduleForm): Schedule | FormFault {
  if (repeat === 'custom') return { kind: 'cron', cron }
  if (repeat === 'interval') return { kind: 'interval', minutes: Number(plain(amount)) * UNIT_MINUTES[unit] }

  const [, hour, minute, seconds = ''] =
    /^([01]?\d|2[0-3]):([0-5]\d)(:[0-5]\d)?$/.exec(plain(time).replaceAll(' ', '')) ?? []
  if (!hour || (seconds && repeat !== 'once')) return 'clock'
  if (repeat === 'once') return { kind: 'once', at: `${date}T${twoDigits(hour)}:${minute}${seconds}` }
  if (repeat === 'weekly' && days.length === 0) return 'days'
  const weekdays = { daily: '*', weekdays: '1-5', weekly: days.toSorted((a, b) => a - b).join(',') }[repeat]
  return { kind: 'cron', cron: `${Number(minute)} ${Number(hour)} * * ${weekdays}` }
}
