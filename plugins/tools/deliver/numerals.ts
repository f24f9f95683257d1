// The value of a number as it is written: with points or commas, or in Chinese.
import { THIN_SPACE } from './words.ts'

export interface Amount {
  amount: number
  /** Half of its last digit: how far a value that rounds to it may lie from it. */
  slack: number
  /** It could have been meant with the other decimal sign. */
  isOpen?: boolean
}

/** The sign before a document's decimals. `both` leaves 1,234 and 1.234 open. */
export type DecimalSign = '.' | ',' | 'both'

const SURE_COMMA = /(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}|\d+,\d\d?|0,\d+)(?![.,]?\d)/
const SURE_POINT = /(?<![\d.,])(?:\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,}|\d+\.\d\d?|0\.\d+)(?![.,]?\d)/

/** A comma that parts thousands, or a point that cannot. */
const HINTS_AT_POINT = /\d,\d{3}|\d{4}\.\d|\.\d{4}/

/** Of a text from which dates, versions and the like have been taken. An export may have either sign. */
export function decimalSignOf(texts: string[], isExport: boolean): DecimalSign {
  const hasPoint = texts.some((text) => SURE_POINT.test(text))
  // In Chinese, a comma between digits parts two numbers.
  if (!texts.some((text) => SURE_COMMA.test(text) && !/\p{Script=Han}/u.test(text)))
    return !isExport || hasPoint || texts.some((text) => HINTS_AT_POINT.test(text) || /\p{Script=Han}/u.test(text))
      ? '.'
      : 'both'
  return hasPoint ? 'both' : ','
}

/** For a pattern. Where commas mark decimals, a plain space may part the thousands. */
export function digitsPattern(sign: DecimalSign): string {
  const gap = `['’${THIN_SPACE}${sign === ',' ? ' ' : ''}]`
  return [
    String.raw`[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3})+(?!\d)(?:\.\d+)?`,
    String.raw`[1-9]\d{0,2}(?:\.\d{3})+(?!\d)(?:,\d+(?![.,]?\d))?`,
    String.raw`[1-9]\d{0,2}(?:${gap}\d{3})+(?!\d)(?:[.,]\d+)?`,
    String.raw`(?<!\d,)\d+,\d+(?![.,]?\d)`,
    String.raw`\d+(?:\.\d+)?`,
    String.raw`(?<![\w.\p{L}])\.\d+`,
  ].join('|')
}

export function amountOfDigits(digits: string, sign: DecimalSign): Amount {
  const marks = digits.match(/[.,]/g) ?? []
  const last = marks.at(-1)
  const isEither = /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)
  const hasDecimals = isEither
    ? last === (sign === ',' ? ',' : '.')
    : marks.filter((mark) => mark === last).length === 1
  const at = last && hasDecimals ? digits.lastIndexOf(last) : digits.length
  const decimals = digits.slice(at + 1)
  return {
    amount: Number(`${digits.slice(0, at).replaceAll(/\D/g, '')}.${decimals}0`),
    slack: 0.5 / 10 ** decimals.length,
    isOpen: isEither && (sign === 'both' || (sign === ',' && last === ',')),
  }
}

const DIGITS = ['零〇', '一壹', '二两贰', '三叁', '四肆', '五伍', '六陆', '七柒', '八捌', '九玖']
const PLACES = ['', '十拾', '百佰', '千仟', '万萬', '', '', '', '亿億']
const DIGIT = `[${DIGITS.join('')}]`
const PLACE = `[${PLACES.join('')}]`

/** For a pattern: a number in Chinese, or a mixed one such as 3万5千. A last 万 or 亿 that multiplies all of it is left over, as its scale. */
export const CHINESE_PATTERN = [
  String.raw`\d+ ?亿 ?\d{1,4} ?(?=万)`,
  String.raw`(?:\d+[亿万]零?)+\d+(?:[千百](?![克米瓦卡])|(?![\d.,]))`,
  String.raw`(?:${DIGIT}|[十拾])(?:${DIGIT}|[十拾百佰仟]|千(?![克米瓦卡])|[万萬亿億](?=${DIGIT}|[十拾]))*(?:点${DIGIT}+)?`,
]
  .map((pattern) => String.raw`${pattern}(?:(?<=[亿億][^万萬]{1,8})[万萬])?`)
  .join('|')

const digitOf = (character: string): number => DIGITS.findIndex((forms) => forms.includes(character))

/** Nothing for digits in a row, which are a year, a code or a guess such as 三五. */
export function amountOfChinese(written: string): Amount | undefined {
  const [whole = '', decimals = ''] = written.split('点')
  if (new RegExp(`(?![零〇])${DIGIT}{2}`).test(whole)) return undefined
  const terms: number[] = []
  let digit: number | undefined
  // In 三万五, the 五 stands for the next lower place.
  let lastPlace = 10
  for (const [token] of whole.matchAll(new RegExp(String.raw`\d+|${DIGIT}|${PLACE}`, 'g'))) {
    const power = PLACES.findIndex((forms) => forms.includes(token))
    if (power < 0) {
      digit = /\d/.test(token) ? Number(token) : digitOf(token)
      if (digit === 0 || token.length > 1) lastPlace = 10
      continue
    }
    lastPlace = 10 ** power
    let sum = digit ?? 0
    while (terms.length > 0 && terms.at(-1)! < lastPlace) sum += terms.pop()!
    terms.push((sum || 1) * lastPlace)
    digit = undefined
  }
  const step = digit ? lastPlace / 10 : lastPlace >= 1e4 ? lastPlace : 1
  const amount = terms.reduce((sum, term) => sum + term, (digit ?? 0) * step)
  return {
    amount: Number(`${amount}.${Array.from(decimals, digitOf).join('')}0`),
    slack: (0.5 * step) / 10 ** decimals.length,
  }
}
