import cronstrue from 'cronstrue'
import 'cronstrue/locales/zh_CN'
import { orUndefined } from '#sdk/shared/or-undefined'
import { currentLanguage } from '#sdk/ui'
import { formOf } from './form.ts'
import { t } from './messages.ts'
import type { Schedule, Timing } from './routine.ts'

/** Monday first. */
export const WEEK = [1, 2, 3, 4, 5, 6, 0]

export function localZone(): string {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone
}

export function dayName(day: number, weekday: 'short' | 'long'): string {
  // 2023 began on a Sunday.
  return new Date(2023, 0, 1 + day).toLocaleDateString(currentLanguage(), { weekday })
}

export function describeTime(time: number, timeZone: string): string {
  return new Date(time).toLocaleString(currentLanguage(), {
    timeZone,
    year: new Date(time).getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    weekday: 'short',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  })
}

function describeCron(cron: string): string {
  const locale = currentLanguage() === 'zh' ? 'zh_CN' : 'en'
  // Croner knows a few forms, such as `5#L`, that cronstrue has no words for.
  return orUndefined(() => cronstrue.toString(cron, { locale, use24HourTimeFormat: true })) ?? cron
}

function describeSchedule(schedule: Schedule): string {
  const { repeat, time, date, days, amount, unit, cron } = formOf(schedule)
  if (repeat === 'custom') return describeCron(cron)
  if (repeat === 'interval') return t(`every.${unit}`, { count: Number(amount) })
  const names = WEEK.filter((day) => days.includes(day)).map((day) => dayName(day, 'long'))
  return t(`words.${repeat}`, { time, date, days: new Intl.ListFormat(currentLanguage()).format(names) })
}

export function describeTiming({ schedule, timeZone }: Timing): string {
  const words = describeSchedule(schedule)
  return schedule.kind === 'interval' ? words : t('inZone', { words, zone: timeZone })
}
