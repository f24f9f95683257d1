import Papa from 'papaparse'
import type { DocumentQuery, DocumentText, Passage } from '#sdk'
import { areaOf } from './addresses.ts'
import { collect, counted, noPart, rowOf, sizeOf, spanOf } from './parts.ts'

const DELIMITERS = [',', ';', '\t', '|']
const SAMPLE_RECORDS = 50

interface CsvRecord {
  firstLine: number
  lastLine: number
  fields: string[]
}

export async function readText(text: string, query: DocumentQuery): Promise<DocumentText> {
  const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)
  const found = await collect('line', lines.length, query, (number) => {
    const line = lines[number - 1]!
    return line.trim() ? [{ text: line }] : []
  })
  return { format: 'text', gaps: [], ...found }
}

/** A record's place is the line on which it starts, as the raw text shows it. A range such as `B2:C9` counts records. */
export function readCsv(raw: string, { part, maxChars = Infinity }: DocumentQuery): DocumentText {
  const { records, gaps } = recordsOf(raw.replaceAll(/\r\n?/g, '\n'))
  const lines = records.at(-1)?.lastLine ?? 0
  const outline = `${counted(records.length, 'row')} on ${counted(lines, 'line')}`
  const range = part?.replace(/^rows?\s*/i, '')
  const area = range && (range !== part || /^\$?[A-Z]{1,2}[$\d:]/i.test(range)) ? areaOf(range) : undefined
  if (area && area.top > records.length) throw noPart(part!, outline, 'line 1-3')
  const [first, last] = area
    ? [records[area.top - 1]!.firstLine, records[area.bottom - 1]?.lastLine ?? lines]
    : spanOf(part, 'line', lines)
  const passages: Passage[] = []
  let chars = 0
  for (const { firstLine, lastLine, fields } of records) {
    if (lastLine < first || firstLine > last || fields.every((field) => !field.trim())) continue
    if (chars >= maxChars) return { format: 'csv', outline, passages, gaps, next: `line ${firstLine}-${last}` }
    const cells = fields.slice(area ? area.left - 1 : 0, area?.right).map((text) => ({ text }))
    passages.push({ place: `line ${firstLine}`, ...rowOf('csv', cells) })
    chars += sizeOf(passages.at(-1)!)
  }
  return { format: 'csv', outline, passages, gaps }
}

export function recordsOf(whole: string): { records: CsvRecord[]; gaps: string[] } {
  // Excel takes a first line such as `sep=;` for the name of the delimiter.
  const [hint = '', named] = /^sep=(.)\n/i.exec(whole) ?? []
  const text = whole.slice(hint.length).replace(/\n+$/, '')
  const records: CsvRecord[] = []
  const gaps: string[] = []
  let firstLine = hint ? 2 : 1
  Papa.parse<string[]>(text, {
    delimiter: named ?? delimiterOf(text),
    newline: '\n',
    step({ data: fields, errors }) {
      const lastLine = firstLine + fields.join('').split('\n').length - 1
      if (errors.length > 0 && gaps.length === 0)
        gaps.push(`A quotation mark on line ${firstLine} is not closed properly, so rows from there may run together.`)
      records.push({ firstLine, lastLine, fields })
      firstLine = lastLine + 1
    },
  })
  return { records, gaps }
}

/** The one that gives the most records the same number of fields. Decimal commas and title lines mislead a plain count. */
function delimiterOf(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: SAMPLE_RECORDS })
    const widths = data.map(({ length }) => length).filter((width) => width > 1)
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length + width / 1000))
  })
  return DELIMITERS[scores.indexOf(Math.max(...scores))]!
}
