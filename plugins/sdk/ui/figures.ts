import { currentLanguage, defineMessages } from '../shared/labels.ts'

/** Such as 12.4K, or 1.2万 in Chinese. */
export function compactNumber(value: number): string {
  return value.toLocaleString(currentLanguage(), { notation: 'compact', maximumFractionDigits: 1 })
}

/** A date with its time of day, to the minute. */
export function formatTime(time: number): string {
  return new Date(time).toLocaleString(currentLanguage(), { dateStyle: 'medium', timeStyle: 'short' })
}

/** US dollars, with enough digits to show the price of a small request. */
export function dollars(value: number): string {
  return `$${value.toFixed(value > 0 && value < 0.1 ? 4 : 2)}`
}

const t = defineMessages({
  milliseconds: '{{count}} ms',
  seconds: '{{seconds}} s',
  minutes: '{{minutes}} min {{seconds}} s',
})

export function formatDuration(ms: number): string {
  if (ms < 1000) return t('milliseconds', { count: Math.round(ms) })
  if (ms < 60_000) return t('seconds', { seconds: (ms / 1000).toFixed(1) })
  return t('minutes', { minutes: Math.floor(ms / 60_000), seconds: Math.floor(ms / 1000) % 60 })
}
