// Finding the figures in a text, and telling whether two of them are the same.

export interface Figure {
  /** As it is written, with its scale. */
  text: string
  start: number
  end: number
  value: number
  /** Half of its last digit: how far a value that rounds to it may lie from it. */
  slack: number
  percent: boolean
}

const SCALES: Record<string, number> = {
  千: 1e3,
  k: 1e3,
  K: 1e3,
  thousand: 1e3,
  万: 1e4,
  百万: 1e6,
  M: 1e6,
  million: 1e6,
  千万: 1e7,
  亿: 1e8,
  bn: 1e9,
  billion: 1e9,
  万亿: 1e12,
}
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.?'

/** Numbers that name something, and measure nothing. */
const NAMES = new RegExp(
  [
    String.raw`\bhttps?://\S+`,
    String.raw`\b\d{4}[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?/\d\d?/\d{2,4}\b|\b0\d[-/]\d\d\b|\b1[0-2]-[0-3]\d\b(?!\s?[\p{L}%])|\b\d\d?:\d\d(?::\d\d)?\b`,
    String.raw`\d{4}\s?年|\d\d?\s?月(?:\s?\d\d?\s?[日号]?(?:\s?[-–~至到]\s?\d\d?(?=\s?[日号]))?)?|第\s?\d+`,
    String.raw`\b${MONTH} \d\d?(?:st|nd|rd|th)?\b(?:\s?[-–]\s?\d\d?\b)?(?:,? \d{4}\b)?|\b(?:\d\d?(?:st|nd|rd|th)?\s?[-–]\s?)?\d\d?(?:st|nd|rd|th)? ${MONTH}(?: \d{4}\b)?|\b${MONTH} \d{4}\b`,
    String.raw`\b(?:[Ww]eek|[Pp]age|[Ll]ine|[Ss]lide|[Pp]aragraph|[Ss]ection|[Tt]able|[Ff]igure) \d+(?:[-–]\d+)?\b|#\d+|\[\d+\]`,
    String.raw`\b(?!(?:USD|RMB|CNY|EUR)\d)[A-Za-z_]+-?\d[\w.]*|\b\d+(?:\.\d+){2,}|[\w-]+\.(?:md|txt|csv|pdf|docx|xlsx|pptx)\b`,
    String.raw`^[#\s]*\d+(?:[.)]\s|、)`,
  ].join('|'),
  'gmu',
)
const NUMBER =
  /(?:(?<![\d%A-Za-z])([-−])[$¥€£]?)?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+))?(?:\s?(%|万亿|百万|千万|万|亿|千(?![克米瓦卡])|(?:thousand|million|billion|bn)\b)|([kKM])\b)?/g

/** Full-width digits become plain ones. A Chinese comma must not, or it would join two numbers. */
export function plain(text: string): string {
  return text.replaceAll('，', '、').normalize('NFKC').replaceAll(/[*`]/g, '')
}

/** Of a text that is `plain`. */
export function figuresIn(text: string): Figure[] {
  const measured = text.replaceAll(NAMES, ({ length }) => ' '.repeat(length))
  return [...measured.matchAll(NUMBER)].map(
    ({ 0: written, 1: sign, 2: whole = '', 3: decimals = '', 4: word, 5: letter, index }) => {
      const scale = SCALES[word ?? letter ?? ''] ?? 1
      const value = Number(`${sign ? '-' : ''}${whole.replaceAll(',', '')}.${decimals}0`) * scale
      return {
        text: written,
        start: index,
        end: index + written.length,
        value,
        slack: scale / 10 ** decimals.length / 2,
        percent: word === '%',
      }
    },
  )
}

export function isClose(a: number, b: number, slack = 0): boolean {
  return Math.abs(a - b) <= slack + 1e-9 * Math.max(Math.abs(a), Math.abs(b))
}

/** A fall may be written without its sign. A figure may be rounder than its source, and never finer. */
export function agreement(stated: Figure, source: Pick<Figure, 'value' | 'percent'>): 'exact' | 'rounded' | undefined {
  if (stated.percent !== source.percent) return undefined
  const value = stated.value < 0 ? source.value : Math.abs(source.value)
  if (isClose(stated.value, value)) return 'exact'
  return isClose(stated.value, value, stated.slack) ? 'rounded' : undefined
}
