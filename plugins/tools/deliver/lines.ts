// A document as lines and rows, each with its figures.
import type { DocumentCell, DocumentText, Passage } from '#sdk'
import { type Figure, figuresIn, withoutNames } from './figures.ts'
import { type DecimalSign, decimalSignOf } from './numerals.ts'
import { excerpt, plain } from './words.ts'

/** A figure where it stands. */
export interface Placed extends Figure {
  /** As it is written. */
  text: string
  line: Line
  /** In a row of a table. */
  cell?: Cell
  /** What its row and its column are called, for finding it in another table. */
  labels: string[]
  /** In a table, the nearest headings beside it and over it. */
  rowHeading?: string
  columnHeading?: string
  /** All such headings of its table, by `asName`. */
  tableNames?: Record<'rows' | 'columns', Map<string, string>>
  /** The stored number, which may have more digits than are shown. */
  exact?: number
  /** The scale of a number format that leaves out digits and does not say so. */
  hiddenScale?: number
}

export interface Cell {
  /** `plain`. */
  text: string
  column: number
  /** Further right, if it is merged with others. */
  lastColumn: number
  figures: Placed[]
}

export interface Line extends Pick<Passage, 'place' | 'level' | 'chart' | 'note'> {
  /** As it is written. */
  text: string
  figures: Placed[]
  row?: { table: string; cells: Cell[] }
}

const SEPARATOR = ' | '
/** By which a number format may multiply: for a percentage, or to show thousands, 万, millions, 亿 or billions. */
const FORMAT_FACTORS = [1, 100, 1e-3, 1e-4, 1e-6, 1e-8, 1e-9]
const YEAR = /^\s*(19|20)\d\d\s*[AEF]?\s*$/
const NUMBERING = /^(序号|编号|排名|No\.?|#|ID|Rank)$/i

/** Markdown has its headings and tables in its text. */
function withStructure(passages: Passage[]): Passage[] {
  let table = 0
  const isRule = (index: number): boolean => /^[|:\s]*-[|:\s-]*$/.test(passages[index]?.text ?? '')
  return passages.flatMap((passage, index): Passage[] => {
    const text = passage.text.trim()
    const [, marks] = /^(#{1,6})\s/.exec(text) ?? []
    if (!text.startsWith('|')) return [{ ...passage, level: marks?.length }]
    if (isRule(index)) return []
    if (isRule(index + 1)) table++
    const cells = text
      .replaceAll(/^\||\|$/g, '')
      .split('|')
      .map((cell) => ({ text: cell.trim() }))
    return [{ ...passage, row: { table: String(table), cells } }]
  })
}

export function columnOf(address: string): number {
  return Array.from(/[A-Z]+/.exec(address)![0]).reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0)
}

function storedOf({ amount, slack }: Figure, value: number): Pick<Placed, 'exact' | 'hiddenScale'> {
  const factor = FORMAT_FACTORS.find((each) => Math.abs(Math.abs(value * each) - Math.abs(amount)) <= slack * 1.000_001)
  return factor ? { exact: value * factor, hiddenScale: factor < 1 ? Math.round(1 / factor) : undefined } : {}
}

/** `isName` tells the cells that only name a row or a column. */
function lineOf(passage: Passage, sign: DecimalSign, isName: (cell: DocumentCell, index: number) => boolean): Line {
  const { place, level, chart, note, row } = passage
  const given = row?.cells ?? [{ text: passage.text }]
  const line: Line = { place, level, chart, note, text: given.map(({ text }) => text).join(SEPARATOR), figures: [] }
  let offset = 0
  const cells = given.map((source, index): Cell => {
    const [column = index, lastColumn = column] = source.address?.split(':').map(columnOf) ?? []
    const cell: Cell = { text: plain(source.text), column, lastColumn, figures: [] }
    const found = isName(source, index)
      ? []
      : figuresIn(withoutNames(cell.text), source.value === undefined ? sign : '.')
    // The number of a heading, such as 2.1, is no figure. Nor is that of a page.
    const isNumbering = ({ start, measure }: Figure): boolean =>
      measure.words === '' &&
      (/^(header|footer)$/.test(note ?? '')
        ? measure.unit === undefined
        : Boolean(level) && /^[#\s]*$/.test(cell.text.slice(0, start)))
    cell.figures = found
      .filter((figure) => !isNumbering(figure))
      .map((figure) => ({
        ...figure,
        ...(source.value !== undefined && found.length === 1 && storedOf(figure, source.value)),
        text: source.text.slice(figure.start, figure.end).replaceAll(/[*`]/g, ''),
        start: figure.start + offset,
        end: figure.end + offset,
        line,
        cell: row && cell,
        labels: [],
      }))
    offset += source.text.length + SEPARATOR.length
    return cell
  })
  for (let index = cells.length - 1; index > 0; index--)
    if (given[index]!.merged === 'left')
      cells[index - 1]!.lastColumn = Math.max(cells[index - 1]!.lastColumn, cells[index]!.lastColumn)
  line.figures = cells.flatMap(({ figures }) => figures)
  if (row) line.row = { table: row.table, cells }
  return line
}

/** Their figures have only the measures that stand beside them. */
export function linesOf({ format, passages }: Pick<DocumentText, 'format' | 'passages'>): Line[] {
  const all = format === 'text' ? withStructure(passages) : passages
  const typed = all.flatMap(({ text, row }) => row?.cells.filter(({ value }) => value === undefined) ?? { text })
  const sign = decimalSignOf(
    typed.map(({ text }) => withoutNames(plain(text))),
    format === 'csv',
  )
  const headings = all.flatMap(({ level, text }) => (level ? text.trim() : []))
  const isHeading = (words: string): boolean => headings.some((heading) => words.endsWith(heading))
  const firstRows = new Map<string, Passage>()
  return all.map((passage) => {
    const { row, chart } = passage
    // An entry of the table of contents repeats a heading, with its page.
    if (!row) return lineOf(passage, sign, ({ text }) => /\t\d+$/.test(text) && isHeading(text.replace(/\t\d+$/, '')))
    if (!firstRows.has(row.table)) firstRows.set(row.table, passage)
    const first = firstRows.get(row.table)!
    const years = row.cells.filter(({ text }) => YEAR.test(text)).map(({ text }) => parseInt(text))
    const isRunOfYears = years.length > 1 && years.slice(1).every((year, index) => Math.abs(year - years[index]!) === 1)
    return lineOf(passage, sign, ({ text }, index) => {
      if (chart) return passage === first || (index === 0 && !/scatter/i.test(chart.kind))
      if (YEAR.test(text) && (passage === first || isRunOfYears || (index === 0 && row.cells.length > 1))) return true
      return NUMBERING.test(first.row!.cells[index]?.text.trim() ?? '')
    })
  })
}

/** Its own words around it. */
export function wordsAround(figure: Placed, margin: number): string {
  return excerpt(figure.line.text, figure, margin, figure.line.figures)
}

/** With the measure that its heading gives it. */
export function nameOf({ text, measure: { words } }: Placed): string {
  return plain(text).endsWith(words) ? text : `${text} (${words})`
}
