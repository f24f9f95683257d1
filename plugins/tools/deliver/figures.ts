// Finding the figures in a text.
import {
  type Amount,
  amountOfChinese,
  amountOfDigits,
  CHINESE_PATTERN,
  type DecimalSign,
  digitsPattern,
} from './numerals.ts'
import { COUNT, CURRENCY_SIGN, divisorBetween, type Measure, measureAfter, PERCENT } from './units.ts'
import { type Span, without } from './words.ts'

export interface Figure extends Span, Amount {
  measure: Measure
  /** Why its value cannot be settled. */
  doubt?: string
  /** As in 一个问题, where it is as much an article as a number. It can be cited, and need not be. */
  isIdiom?: boolean
}

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.?'
const YEAR = String.raw`(?:19|20)\d\d`

/** A year that stands alone. 2000 is as often an amount. */
const LONE_YEAR = String.raw`(?:19[5-9]\d|20(?!00)[0-4]\d)(?:s|[-–/]\d\d)?\b(?![.,]\d|\s?[%\p{Script=Han}])`
const NUMBERED =
  'week page line slide paragraph section table figure chart chapter appendix exhibit clause phase step tier sprint room version'
    .split(' ')
    .map((word) => `[${word[0]}${word[0]!.toUpperCase()}]${word.slice(1)}`)
    .join('|')

/** Numbers that name something, and measure nothing. */
const NAMES = new RegExp(
  [
    String.raw`\bhttps?://[!-~]+|~~[^~\n]{1,500}~~|!\[[^\]\n]{0,500}\]\([^)\n]{0,500}\)|\$(?![\d\s])[^$\n]{0,500}[\\^_=][^$\n]{0,500}\$`,
    String.raw`\b\d{4}[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?/\d\d?/\d{2,4}\b|\b0\d[-/]\d\d\b|\b1[0-2]-[0-3]\d\b(?!\s?[\p{L}%])|\b\d\d?:\d\d(?::\d\d)?\b|\b${YEAR}[-/](?:0\d|1[0-2])\b`,
    String.raw`\d{4}\s?年|(?<![\d.])\d\d?\s?月(?:\s?\d\d?\s?[日号]?(?:\s?[-–~至到]\s?\d\d?(?=\s?[日号]))?)?|第\s?\d+|(?<![\p{L}])[图表]\s?\d+(?:[-.]\d+)?(?=[\s:])`,
    String.raw`(?:第|星期|礼拜|周(?=[一二三四五六](?![十百千万亿点个])))[一二三四五六七八九十百]+|[一二三四五六七八九十]{1,2}月(?:[一二三四五六七八九十]{1,3}[日号])?|[几数上][十百千万]+|[十百千万]几|[唯统单同每任之]一`,
    String.raw`\b${MONTH} \d\d?(?:st|nd|rd|th)?\b(?:\s?[-–]\s?\d\d?\b)?(?:,? \d{4}\b)?|\b(?:\d\d?(?:st|nd|rd|th)?\s?[-–]\s?)?\d\d?(?:st|nd|rd|th)? ${MONTH}(?: \d{4}\b)?|\b${MONTH} \d{4}\b`,
    String.raw`(?:\b(?:[Ii]n|[Ss]ince|until|during|[Ff]iscal|year|the)|©) ${LONE_YEAR}(?:(?:,? and |, | to |\s?[-–]\s?)${LONE_YEAR}){0,9}`,
    String.raw`\b(?:ISO|IEC|GB/T|No\.) ?\d[\d:-]*|\b\d+(?:st|nd|rd|th)\b|\b\d\d? ?[ap]m\b|\b24/7\b|\b10-[KQ]\b|\b[345]G\b`,
    String.raw`(?:电话|手机|传真|\b(?:[Tt]el|[Pp]hone|[Ff]ax))[.:\s]{0,3}\+?[\d(][\d() -]{5,18}\d|\+\d{1,3} \(?\d{2,4}\)?[ -]\d{3,4}[ -]\d{4}\b|\b0\d{2,3}-\d{7,8}\b`,
    String.raw`〔\d{4}〕\s?\d+\s?号|(?<![\d.,])\d{1,4}\s?[号室](?!外)|[上下]午\s?\d\d?\s?[点时]|(?<=页[\s,，/]{0,3})共\s?\d+\s?页|[见如][图表]\s?\d+(?:[-.]\d+)?|(?<!\p{L})[图表]\s?\d+(?=[、，。)])|三番五次`,
    String.raw`\b(?:${NUMBERED}) \d+(?:[-–.]\d+){0,4}\b(?!,\d{3}|\s?%)(?: of \d+\b)?(?:,? ${YEAR}\b)?|\b(?:[QH]\d|FY) ${YEAR}\b|#\d+|#DIV/0!|\[\d+\]`,
    String.raw`(?<![\d.])\b(?!(?:USD|RMB|CNY|EUR|GBP|HKD|JPY)\d)[A-Za-z_]+-?\d[\w.]*|(?<![\d.])(?!\d{1,3}(?:\.\d{3})+(?!\.?\d))\d+(?:\.\d+){2,}|(?<![\w-])[\w-]+\.(?:md|txt|csv|pdf|docx|xlsx|pptx)\b`,
    String.raw`(?<!\b10)[\^_]\{[^}]{0,20}\}(?<!m\^\{[23]\})|['’]000\b(?<!\d['’]000)|\(\p{Sc}?000s?\)`,
    String.raw`^[#\s]{0,9}\d+(?:[.)]\s|、)`,
  ].join('|'),
  'gmu',
)

const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹'
const POWER = String.raw`\^\{?[-−+]?\d+\}?|⁻?[${RAISED}]+`
const numberPattern = (sign: DecimalSign): RegExp =>
  new RegExp(
    [
      String.raw`(?<minus>(?<![\d%A-Za-z万亿元])[-−]|(?<![\d%\p{L}]\s?)–|(?<=[A-Za-z]{3} )–|负)?(?:(?<currency>${CURRENCY_SIGN})\s?(?<innerMinus>[-−–]|\((?=[\d.,]{1,30}\)))?)?(?<share>百分之)?`,
      String.raw`(?:(?<chinese>${CHINESE_PATTERN})|10(?<bare>${POWER})|(?<digits>${digitsPattern(sign)})`,
      String.raw`(?:\s?[×x·]\s?10(?<power>${POWER})|[eE](?<exponent>[-+]?\d+)\b)?)(?<tenths>成(?![本员功交果为立品长都]))?`,
    ].join(''),
    'gu',
  )
const PATTERNS = { '.': numberPattern('.'), ',': numberPattern(','), both: numberPattern('both') }
const RANGE_SIGN = /^\s?(?:[-–—~至到]|to)\s?$/

export function withoutNames(text: string): string {
  return without(text, NAMES)
}

function exponentOf(written = '0'): number {
  const digits = written.replaceAll(/[⁰¹²³⁴-⁹]/g, (raised) => String(RAISED.indexOf(raised))).replaceAll(/\D/g, '')
  return Number(digits) * (/[-−⁻]/.test(written) ? -1 : 1)
}

function figureOf(
  { 0: written, groups = {}, index: start, input }: RegExpExecArray,
  sign: DecimalSign,
): Figure | undefined {
  const { minus, innerMinus, currency, share, chinese, bare, digits = '1', power, exponent, tenths } = groups
  const number = chinese ? amountOfChinese(chinese) : amountOfDigits(digits, sign)
  if (!number) return undefined
  const after = start + written.length + (innerMinus === '(' ? 1 : 0)
  const measure = share || tenths ? { scale: 1, unit: PERCENT, words: '' } : measureAfter(input, after, currency)
  const isShort = chinese !== undefined && chinese.length < 3 && !/[百千]/.test(chinese)
  // 十分, 一起 and 万一 are words.
  if (isShort && measure.scale === undefined && input.trim() !== written) return undefined
  const factor = 10 ** exponentOf(bare ?? power ?? exponent) * (tenths ? 10 : 1)
  const end = after + measure.words.length
  const per = divisorBetween(input.slice(Math.max(start - 12, 0), start), input.slice(end, end + 24))
  return {
    start,
    end,
    amount: number.amount * factor * (minus || innerMinus ? -1 : 1),
    slack: number.slack * factor,
    measure: { ...measure, per, words: measure.words.trim() },
    ...(number.isOpen && {
      doubt: `${digits} can be read in two ways, as its file may have decimal commas.`,
    }),
    ...(/^[一两]$/.test(written) && measure.unit === COUNT && measure.scale === 1 && { isIdiom: true }),
  }
}

/** Of a text that is `plain` and `withoutNames`. */
export function figuresIn(text: string, sign: DecimalSign): Figure[] {
  const figures: Figure[] = []
  for (const match of text.matchAll(PATTERNS[sign])) {
    const before = figures.at(-1)
    const figure = match.index < (before?.end ?? 0) ? undefined : figureOf(match, sign)
    if (!figure) continue
    // In 10-20万, the first has the measure of the second.
    if (before?.measure.words === '' && RANGE_SIGN.test(text.slice(before.end, figure.start)))
      before.measure = { ...figure.measure, unit: figure.measure.unit ?? before.measure.unit }
    figures.push(figure)
  }
  // Accountants put a loss in brackets, and some systems put its minus sign last.
  const [only] = figures
  const around = only && figures.length === 1 ? `${text.slice(0, only.start)}#${text.slice(only.end)}`.trim() : ''
  if (/^(?:\p{Sc}?\s*\(#\)%?|#[-−])$/u.test(around) && (only!.end - only!.start > 1 || !around.endsWith(')')))
    only!.amount = -Math.abs(only!.amount)
  return figures
}

export function valueOf({ amount, measure }: Pick<Figure, 'amount' | 'measure'>): number {
  return amount * (measure.scale ?? 1) * (measure.unit?.factor ?? 1)
}
