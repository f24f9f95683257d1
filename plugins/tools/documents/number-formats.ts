import { format, getFormatFromId, isDateFormat } from 'numfmt'

export const DAYS_FROM_1900_TO_1904 = 1462

/** These follow the reader's region, so dates are shown in the one order that cannot be misread. */
export function builtInFormat(id: number): string {
  if (id === 22) return 'yyyy-mm-dd hh:mm'
  if ((id >= 32 && id <= 35) || id === 55 || id === 56) return 'hh:mm:ss'
  if (id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return 'yyyy-mm-dd'
  return getFormatFromId(id) || 'General'
}

export function shownNumber(value: number, pattern = 'General', dateOffset = 0): string {
  // `General` would turn a long number, such as an order's, into 1.23457E+11.
  const plain = String(Number(value.toPrecision(15)))
  if (/^(general|G\/通用格式|@|)$/i.test(pattern)) return plain
  const isDay = dateOffset > 0 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern)
  const text = format(pattern, isDay ? value + dateOffset : value, { throws: false, invalid: plain, nbsp: false })
  return /^#{3,}$/.test(text) ? plain : text.trim()
}
