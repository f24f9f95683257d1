// Gives each figure the unit and the scale that the headings and notes around it say.
import { valueOf } from './figures.ts'
import type { Cell, Line, Placed } from './lines.ts'
import { areAlike, isMoney, isShare, type Measure, measureNamed, measuresInHeading, measuresInNote } from './units.ts'
import { asName } from './wording.ts'
import { plain } from './words.ts'

/** How many lines before and after a table may be its caption or its note. */
const NEAR = { before: 3, after: 1 }
const MAX_CAPTION_CHARS = 120
const MAX_LABEL_CHARS = 40

const UNIT_COLUMN = /^(计量)?单位$|^(units?|uom|currency)$|^币种$/i
const NO_VALUE = /^\s*([-–—/]*|n\/?a|暂无|无|待定|tbd)\s*$/i
const A_RATE = /率|占比|比重|比例|[增降涨跌]幅|增速|\b(rate|(?<!per )share|margin|growth|ratio)\b/i
const MAY_BE_A_RATE = /[环同]比|\b(yoy|mom|wow)\b/i
const A_COUNT = /[^同基金总]数量?$|数量|人数|销量|\b(count|qty|quantity|headcount|number of|units|orders|employees$)\b/i
const A_PRICE = /单价|每股|人均|\b(per|price|eps)\b/i

/** What one place says, such as a heading or a note. A `doubt` is why it may not be meant for this figure. */
interface Said {
  measures: Measure[]
  doubt?: string
}

/** A heading without its measure, as another table might have it. */
export function labelOf(heading: string): string {
  const words = measuresInHeading(heading).reduce((rest, measure) => rest.replace(measure.words, ''), heading)
  return words.replaceAll(/[^\p{L}\d]/gu, '').toLowerCase()
}

const oneOf = (measures: Measure[]): string =>
  `It could be in ${[...new Set(measures.map(({ words }) => words))].join(' / ')}.`

/** Each place counts only for what the nearer ones have left unsaid. */
function settle(figure: Placed, places: Said[]): void {
  for (const { measures, doubt } of places) {
    const { scale, unit } = figure.measure
    if (scale !== undefined && unit) break
    // The heading of an amount says nothing of a percentage under it.
    const fitting = measures.filter((each) => areAlike(each.unit, unit) && !(scale !== undefined && isShare(each.unit)))
    if (fitting.length === 0) continue
    const shares = fitting.filter((each) => isShare(each.unit))
    const given = shares.length > 0 ? shares : fitting
    const scaled = given.filter((each) => each.scale !== undefined)
    const sizes = new Set(scaled.map((measure) => valueOf({ amount: 1, measure })))
    if ((scale === undefined && sizes.size > 1) || given.some((each) => !areAlike(each.unit, given[0]!.unit)))
      figure.doubt ??= oneOf(given)
    if (doubt && scale === undefined) figure.doubt ??= doubt
    const best = scaled[0] ?? given[0]!
    figure.measure = {
      scale: scale ?? best.scale,
      unit: unit ?? given.find((each) => each.unit)?.unit,
      per: figure.measure.per ?? best.per,
      words:
        scale === undefined && (best.scale !== undefined || !figure.measure.words) ? best.words : figure.measure.words,
    }
  }
  const { scale, unit } = figure.measure
  const { hiddenScale } = figure
  if (hiddenScale && scale === 1)
    figure.doubt ??= 'Its number format leaves out digits, and its heading does not say so.'
  if (scale === undefined && hiddenScale) figure.measure = { scale: hiddenScale, unit, words: `×${hiddenScale}` }
  else if (scale === undefined && unit) figure.measure = { ...figure.measure, scale: 1 }
}

/** A note such as `单位：万元、%` covers a whole table, of which some columns are no amounts. */
function forColumn({ measures, doubt }: Said, headings: string[]): Said {
  const names = (pattern: RegExp): boolean => headings.some((heading) => pattern.test(heading))
  const [shares, others] = [true, false].map((wanted) => measures.filter(({ unit }) => isShare(unit) === wanted))
  if (names(A_RATE) || (names(MAY_BE_A_RATE) && shares!.length > 0)) return { measures: shares!, doubt }
  if (others!.length === 0) return { measures, doubt }
  if (names(A_COUNT)) return { measures: others!.filter(({ unit }) => unit && !isMoney(unit)), doubt }
  if (names(A_PRICE) && others!.some(({ exceptsPrices }) => exceptsPrices))
    return { measures: others!.map((each) => ({ ...each, scale: 1, words: '' })), doubt }
  const isOpen = (names(A_PRICE) || names(MAY_BE_A_RATE)) && others!.some(({ scale = 1 }) => scale > 1)
  return { measures: others!, doubt: isOpen ? `The note ${others![0]!.words} may not be meant for it.` : doubt }
}

const filled = ({ row }: Line): Cell[] => row!.cells.filter(({ text }) => text.trim())

function isHeadingRow(line: Line): boolean {
  const cells = filled(line)
  const hasNumber = cells.some(
    ({ text, figures: [first] }) => first && first.end - first.start >= text.trim().length - 2,
  )
  const isData = hasNumber || (cells.length > 1 && cells.slice(1).every(({ text }) => NO_VALUE.test(text)))
  return !isData && cells.length > 0
}

function headingAt({ row }: Line, column: number): string {
  return row!.cells.find((cell) => cell.column <= column && column <= cell.lastColumn)?.text ?? ''
}

/** A statement sets its currency sign only in its first row and its totals. */
function currencyOf(rows: Line[]): Said {
  const signed = rows.flatMap(({ figures }) => figures).filter(({ text }) => /^\p{Sc}/u.test(text))
  const [unit, ...others] = new Set(signed.map(({ measure }) => measure.unit))
  return { measures: unit && others.length === 0 ? [{ unit, words: signed[0]!.text[0]! }] : [] }
}

function settleTable(rows: Line[], around: Said[]): void {
  let headings: Line[] = []
  let isInHeadings = false
  let isNoteUsed = false
  let note: Said = { measures: [] }
  let above: Cell[] = []
  const tableNames = { rows: new Map<string, string>(), columns: new Map<string, string>() }
  const currency = currencyOf(rows)
  const lastFigure = rows.findLastIndex((line) => filled(line).length > 0 && !isHeadingRow(line))
  const below = { measures: rows.slice(lastFigure + 1).flatMap(({ text }) => measuresInNote(plain(text))) }
  for (const line of rows) {
    const cells = filled(line)
    if (cells.length === 0) continue
    if (isHeadingRow(line)) {
      const isTitle = cells.length === 1
      const noted = measuresInNote(plain(line.text).replace(/(单位:?)[\s|]+(?=\S+[\s|]*$)/, '单位:'))
      const measures = noted.length === 0 && isTitle ? measuresInHeading(cells[0]!.text) : noted
      if (!isInHeadings && !isTitle && note.measures.length > 0 && isNoteUsed)
        note = { ...note, doubt: `The note ${note.measures[0]!.words} stands over another table.` }
      if (measures.length > 0 && (isTitle || cells.length <= 3)) [note, isNoteUsed] = [{ measures }, false]
      if (!isTitle || headings.length === 0) headings = isInHeadings ? [line, ...headings] : [line]
      isInHeadings ||= !isTitle
      continue
    }
    isInHeadings = false
    isNoteUsed = true
    const over = (column: number): string[] => headings.map((each) => headingAt(each, column)).filter(Boolean)
    const names = cells.filter(({ figures }) => figures.length === 0)
    const unitCells = names.filter(({ column }) => UNIT_COLUMN.test(over(column)[0]?.trim() ?? ''))
    // Cells that are merged downwards have their text in the first row.
    const leading = [...above.filter(({ column }) => column < cells[0]!.column), ...names]
    above = leading
    // The heading over the names of the rows, such as `$m`, is for the whole table.
    const inCorner = leading[0] && leading[0].column <= cells[0]!.column ? over(leading[0].column) : []
    const corner = { measures: inCorner.flatMap(measuresInHeading).filter(({ scale = 1 }) => scale > 1) }
    for (const figure of line.figures) {
      const { column } = figure.cell!
      const own = over(column)
      const beside = leading.filter((cell) => cell.column < column && !unitCells.includes(cell)).map(({ text }) => text)
      const [inColumn = [], ...higher] = own.map(measuresInHeading).filter(({ length }) => length > 0)
      const inRow = [...unitCells.flatMap(({ text }) => measureNamed(text) ?? []), ...beside.flatMap(measuresInHeading)]
      const named = [...own.slice(0, 1), ...beside]
      const ofRow = A_RATE.test(own[0] ?? '') ? inRow.filter(({ unit }) => isShare(unit)) : inRow
      figure.labels = [beside.map(labelOf).at(-1) ?? '', labelOf(own[0] ?? '')]
      Object.assign(figure, { rowHeading: beside.at(-1) ?? '', columnHeading: own[0] ?? '', tableNames })
      tableNames.rows.set(asName(figure.rowHeading!), figure.rowHeading!)
      tableNames.columns.set(asName(figure.columnHeading!), figure.columnHeading!)
      settle(figure, [
        labelBefore(figure),
        { measures: [...inColumn, ...ofRow] },
        ...higher.map((measures) => ({ measures })),
        ...[corner, note, below, ...around, currency].map((said) => forColumn(said, named)),
      ])
    }
  }
}

/** As in `销售额（万元）：362.0`, or `362.0（万元）`. */
function labelBefore({ line, start, end }: Placed): Said {
  const [, after = ''] = /^\s?\(([^()]{1,20})\)/.exec(plain(line.text.slice(end, end + 24))) ?? []
  const [before = ''] =
    /\([^()]{1,20}\)[^()。;|]{0,40}$/.exec(plain(line.text.slice(Math.max(start - 64, 0), start))) ?? []
  const [bracket = '', between = ''] = before.split(')')
  const measures = measuresInHeading(`(${after})`)
  if (measures.length > 0) return { measures }
  const earlier = measuresInHeading(`${bracket})`)
  const isJustBefore = /^[\s:=为是达]*$/.test(between)
  return {
    measures: earlier,
    doubt: isJustBefore ? undefined : `The note ${earlier[0]?.words} may not be meant for it.`,
  }
}

function captionOf(lines: Line[]): Said {
  const texts = lines.flatMap(({ text, row }) => (row ? [] : plain(text).split('\n').slice(-NEAR.before))).toReversed()
  const isCaption = (text: string): boolean => text.length <= MAX_CAPTION_CHARS && !/[。.]\s*$/.test(text)
  const found = texts.map((text) =>
    isCaption(text) && /\)\s*:?$/.test(text) ? measuresInHeading(text) : measuresInNote(text),
  )
  return { measures: found.find(({ length }) => length > 0) ?? [] }
}

const isSlide = ({ place }: Line): boolean => place.startsWith('slide')

export function applyHeadings(lines: Line[]): Line[] {
  /** The latest note, which may be one for the whole document. */
  let standing: Said = { measures: [] }
  for (let index = 0; index < lines.length;) {
    const line = lines[index]!
    const near = (from: number, to: number): Line[] =>
      lines.slice(Math.max(from, 0), to).filter((other) => !isSlide(line) || other.place === line.place)
    if (line.row) {
      let end = index
      while (lines[end]?.row?.table === line.row.table) end++
      const before = near(index - NEAR.before, index)
      const caption = captionOf(before.slice(before.findLastIndex(({ row }) => row) + 1))
      const following = near(end, end + NEAR.after).filter(({ text, row }) => !row && /^\s*(注|说明|note)/i.test(text))
      const titles = [line.chart?.axis, line.chart?.title, line.place.includes('!') ? line.row.table : '']
      const around = [
        ...titles.map((title = '') => ({
          measures: [measureNamed(plain(title)) ?? measuresInHeading(plain(title))].flat(),
        })),
        caption,
        { measures: following.flatMap(({ text }) => measuresInNote(plain(text))) },
        standing,
      ]
      settleTable(lines.slice(index, end), around)
      index = end
      continue
    }
    let offset = 0
    let waiting = 0
    for (const text of plain(line.text).split('\n')) {
      offset += text.length + 1
      const measures = measuresInNote(text)
      if (measures.length > 0) standing = { measures, doubt: `The note ${measures[0]!.words} may not be meant for it.` }
      const isSentence = /[。，]|\.\s*$/.test(text) && measures.length === 0
      for (; line.figures[waiting] && line.figures[waiting]!.start < offset; waiting++) {
        const figure = line.figures[waiting]!
        // A key figure on a slide has its name beside it.
        const isAlone = isSlide(line) && figure.text === line.text.trim()
        const names = isAlone ? near(index + 1, index + 2).filter((next) => next.text.length <= MAX_LABEL_CHARS) : []
        settle(figure, [
          labelBefore(figure),
          { measures: names.flatMap((name) => measuresInHeading(plain(name.text))) },
          isSentence ? { measures: [] } : measures.length > 0 ? { measures } : standing,
        ])
      }
    }
    index++
  }
  return lines
}
