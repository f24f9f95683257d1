// The automatic numbers of lists and headings. Formats have the names that docx gives them.

export interface ListLevel {
  format: string
  /** Such as `%1.%2`. */
  pattern: string
  start: number
  /** The numbers of the levels above are shown in digits. */
  isLegal?: boolean
  /** It starts again after any of this many levels from the top. By default that is all above it. */
  restartsAfter?: number
}

export interface List {
  levels: (ListLevel | undefined)[]
  /** The last number of each level. Lists that go on from each other share it. */
  counts: (number | undefined)[]
  /** The levels that start again at their next item. */
  restarts: Set<number>
}

const DIGITS = '〇一二三四五六七八九'
const LARGEST_IN_WORDS = 9999
// oxfmt-ignore
const ROMAN = Object.entries({ M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 })

const FORMATS: [RegExp, (number: number) => string | undefined][] = [
  [/^decimalZero$/, (number) => String(number).padStart(2, '0')],
  [/^upperRoman$/, roman],
  [/^lowerRoman$/, (number) => roman(number).toLowerCase()],
  [/^upperLetter$/, letter],
  [/^lowerLetter$/, (number) => letter(number).toLowerCase()],
  [
    /^ordinal$/,
    (number) => number + ((Math.floor(number / 10) % 10 !== 1 && ['', 'st', 'nd', 'rd'][number % 10]) || 'th'),
  ],
  [/^(chinese|japanese|taiwanese)Counting/, (number) => chinese(number, DIGITS, '十百千').replace(/^一十/, '十')],
  [/^chineseLegalSimplified$/, (number) => chinese(number, '零壹贰叁肆伍陆柒捌玖', '拾佰仟')],
  [/^ideographLegalTraditional$/, (number) => chinese(number, '零壹貳參肆伍陸柒捌玖', '拾佰仟')],
  [/^(ideograph|taiwanese)Digital$/, (number) => String(number).replaceAll(/\d/g, (digit) => DIGITS[Number(digit)]!)],
  [/^ideographTraditional$/, (number) => '甲乙丙丁戊己庚辛壬癸'[number - 1]],
  [/^ideographZodiac$/, (number) => '子丑寅卯辰巳午未申酉戌亥'[number - 1]],
  [/^decimalEnclosedCircle/, series('①', 20)],
  [/^decimalEnclosedParen$/, series('⑴', 20)],
  [/^decimalEnclosedFullstop$/, series('⒈', 20)],
  [/^ideographEnclosedCircle$/, series('㈠', 10)],
  [
    /^decimalFullWidth/,
    (number) => String(number).replaceAll(/\d/g, (digit) => '０１２３４５６７８９'[Number(digit)]!),
  ],
]

/** In digits, if the format is not known or has no such number. */
export function numeral(number: number, format: string): string {
  if (format === 'none' || format === 'bullet') return ''
  const spell = number >= 1 && number <= LARGEST_IN_WORDS ? FORMATS.find(([name]) => name.test(format))?.[1] : undefined
  return spell?.(number) ?? String(number)
}

/** Counts one more item at a depth from 0. A bullet has no label. */
export function nextLabel({ levels, counts, restarts }: List, depth: number): string | undefined {
  const level = levels[depth]
  if (!level) return undefined
  for (let above = 0; above < depth; above++) counts[above] ??= levels[above]?.start
  const last = restarts.delete(depth) ? undefined : counts[depth]
  counts[depth] = last === undefined ? level.start : last + 1
  for (let below = depth + 1; below < counts.length; below++)
    if (depth < (levels[below]?.restartsAfter ?? below)) counts[below] = undefined
  if (level.format === 'bullet') return undefined
  const label = level.pattern.replaceAll(/%([1-9])/g, (_, place: string) => {
    const { format = 'decimal', start = 1 } = levels[Number(place) - 1] ?? {}
    return numeral(counts[Number(place) - 1] ?? start, level.isLegal && format !== 'decimalZero' ? 'decimal' : format)
  })
  return label.trim() || undefined
}

function roman(number: number): string {
  const [sign, value] = ROMAN.find(([, each]) => each <= number) ?? []
  return value ? sign + roman(number - value) : ''
}

function letter(number: number): string {
  return String.fromCharCode(65 + ((number - 1) % 26)).repeat(Math.ceil(number / 26))
}

function chinese(number: number, digits: string, powers: string): string {
  return Array.from(String(number), (digit, index) =>
    digit === '0' ? '零' : digits[Number(digit)] + (powers[String(number).length - index - 2] ?? ''),
  )
    .join('')
    .replaceAll(/零+/g, '零')
    .replace(/零$/, '')
}

function series(first: string, length: number): (number: number) => string | undefined {
  return (number) => (number <= length ? String.fromCharCode(first.charCodeAt(0) + number - 1) : undefined)
}
