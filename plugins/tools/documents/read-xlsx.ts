import { format, isDateFormat } from 'numfmt'
import type { DocumentCell, DocumentQuery, DocumentText, Passage } from '#sdk'
import { addressOf, type Area, areaOf, holds, nameOfArea, WHOLE_SHEET } from './addresses.ts'
import type { OfficePackage } from './office-package.ts'
import { counted, listed, noPart, rowOf, sizeOf } from './parts.ts'
import { type Cell, locate, openWorkbook, type StoredSheet, type Workbook } from './workbook.ts'

export async function readXlsx(
  file: OfficePackage,
  { part, maxChars = Infinity }: DocumentQuery,
): Promise<DocumentText> {
  const book = openWorkbook(file)
  const outline = `sheets: ${listed(book.sheets.map(describe), 200)}`
  const gaps = await fillInValues(book)
  const hidden = book.sheets.filter((sheet) => sheet.hidden).map(({ name }) => name)
  if (!part && hidden.length > 0) gaps.push(`Hidden sheets are read only when asked for by name: ${listed(hidden)}.`)
  const selections = part
    ? [select(book, part, outline)]
    : book.sheets.filter((sheet) => !sheet.hidden).map((sheet) => ({ sheet, area: WHOLE_SHEET }))

  const found: DocumentText = {
    format: 'xlsx',
    outline,
    sheets: book.sheets.map(({ name }) => name),
    passages: [],
    gaps,
  }
  let chars = 0
  for (const { sheet, area } of selections) {
    const cells = [...sheet.cells.values()].filter(({ row, column }) => holds(area, row, column))
    const used = extentOf(cells)
    const merged = new Map(sheet.merged.map((each) => [addressOf(each.top, each.left), nameOfArea(each)]))
    for (const row of rowsOf(cells)) {
      const top = row[0]!.row
      if (chars >= maxChars) return { ...found, next: `${sheet.name}!${nameOfArea({ ...used, top })}` }
      const span = { top, bottom: top, left: used.left, right: row.at(-1)!.column }
      const shown = Array.from({ length: span.right - span.left + 1 }, (_, index) => {
        const address = addressOf(top, span.left + index)
        return { address: merged.get(address) ?? address, ...shownCell(sheet.cells.get(address), book) }
      })
      const note = sheet.hiddenRows.has(top) ? { note: 'hidden' } : {}
      const passage: Passage = { place: `${sheet.name}!${nameOfArea(span)}`, ...rowOf(sheet.name, shown), ...note }
      found.passages.push(passage)
      chars += sizeOf(passage)
    }
  }
  return found
}

function describe({ name, cells, hidden }: StoredSheet): string {
  return `${name} (${cells.size > 0 ? nameOfArea(extentOf([...cells.values()])) : 'empty'}${hidden ? ', hidden' : ''})`
}

function select(book: Workbook, part: string, outline: string): { sheet: StoredSheet; area: Area } {
  const { sheet, range } = locate(book, part)
  const area = range ? areaOf(range) : WHOLE_SHEET
  if (!sheet || !area) throw noPart(part, outline, `${book.sheets[0]!.name}!A1:C9`)
  // A person sees the value of merged cells in each of them.
  const around = sheet.merged.find((each) => holds(each, area.top, area.left) && holds(each, area.bottom, area.right))
  return { sheet, area: around ?? area }
}

export function extentOf(cells: Cell[]): Area {
  const area = { top: Infinity, left: Infinity, bottom: 0, right: 0 }
  for (const { row, column } of cells) {
    area.top = Math.min(area.top, row)
    area.left = Math.min(area.left, column)
    area.bottom = Math.max(area.bottom, row)
    area.right = Math.max(area.right, column)
  }
  return area
}

function rowsOf(cells: Cell[]): Cell[][] {
  const rows: Cell[][] = []
  for (const cell of cells.toSorted((a, b) => a.row - b.row || a.column - b.column)) {
    if (rows.at(-1)?.[0]!.row !== cell.row) rows.push([])
    rows.at(-1)!.push(cell)
  }
  return rows
}

/** Programs that write workbooks often store a formula without its value. Returns what the reader should know of that. */
async function fillInValues({ sheets }: Workbook): Promise<string[]> {
  const lacksValue = ({ formula, value }: Cell): boolean => Boolean(formula) && value === undefined
  const lacking = (): string[] =>
    sheets.flatMap(({ name, cells }) =>
      [...cells.values()].filter(lacksValue).map(({ row, column }) => `${name}!${addressOf(row, column)}`),
    )
  if (lacking().length === 0) return []
  const values = (await import('./formulas.ts')).calculate(sheets, lacksValue)
  for (const [cell, value] of values) cell.value = value
  const left = lacking()
  return [
    ...(values.size > 0
      ? [`The file stores no value for ${counted(values.size, 'formula')}, worked out here instead.`]
      : []),
    ...(left.length > 0 ? [`These formulas have no stored value and could not be worked out: ${listed(left)}.`] : []),
  ]
}

export function shownCell(
  cell: Cell | undefined,
  { formats, dateOffset }: Pick<Workbook, 'formats' | 'dateOffset'>,
): DocumentCell {
  const { value = '', formula, style = 0 } = cell ?? {}
  const withFormula = formula ? { formula } : {}
  if (typeof value === 'object') return { text: value.error, ...withFormula }
  if (typeof value !== 'number')
    return { text: typeof value === 'string' ? value : String(value).toUpperCase(), ...withFormula }
  const pattern = formats[style] ?? 'General'
  // `General` would turn a long number, such as an order's, into 1.23457E+11.
  const plain = String(Number(value.toPrecision(15)))
  if (/^general$/i.test(pattern)) return { text: plain, value, ...withFormula }
  const isDay = dateOffset > 0 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern)
  const text = format(pattern, isDay ? value + dateOffset : value, { throws: false, invalid: plain, nbsp: false })
  return { text: text.trim(), value, ...withFormula }
}
