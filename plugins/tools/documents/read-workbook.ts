import type { DocumentCell, DocumentQuery, DocumentText, Passage } from '#sdk'
import { addressOf, type Area, areaOf, holds, nameOfArea, WHOLE_SHEET } from './addresses.ts'
import { CellSet } from './cell-set.ts'
import { Dependencies } from './dependencies.ts'
import { marked } from './marks.ts'
import { shownNumber } from './number-formats.ts'
import { counted, listed, noPart, rowOf, sizeOf } from './parts.ts'
import { type Cell, isFilled, locate, type Row, type StoredSheet, type Workbook } from './workbook.ts'

/** No cell takes less room when it is shown. */
const LEAST_CELL_CHARS = 13
const CHARTS = /^charts?\s*(\d*)(-?)$/i

/** The charts and pictures of a sheet. The first is `Sales!chart 1`. */
type Drawings<Stored> = (sheet: Stored, gaps: string[]) => { charts: (() => Promise<Passage[]>)[]; others: Passage[] }

export async function readWorkbook<Stored extends StoredSheet>(
  book: Workbook<Stored>,
  { part, maxChars = Infinity }: DocumentQuery,
  drawingsOf?: Drawings<Stored>,
): Promise<Omit<DocumentText, 'format'>> {
  const outline = (): string => `sheets: ${listed(book.sheets.map(describe), 200)}`
  const passages: Passage[] = []
  const gaps = [...(book.gaps ?? [])]
  const filled = new ValueFiller(book)
  let chars = 0
  const add = (passage: Passage): void => {
    passages.push(passage)
    chars += sizeOf(passage)
  }
  const missing = (): Error => noPart(part!, outline(), `${book.sheets[0]!.name}!A1:C9`)

  /** Gives the part that goes on. */
  async function readCells(sheet: Stored, area: Area): Promise<string | undefined> {
    const { rows, cut } = rowsIn(sheet, area, maxChars - chars)
    const { extent, merged } = sheet.layout()
    // A person sees the value of merged cells in each of them.
    const around = merged.find((each) => holds(each, area.top, area.left) && holds(each, area.bottom, area.right))
    if (around && nameOfArea(around) !== nameOfArea(area) && !(around.top === area.top && around.left === area.left))
      return readCells(sheet, around)
    if (!extent) return undefined
    await filled.fillIn(
      sheet,
      rows.flatMap(({ cells }) => cells),
    )
    const left = Math.max(area.left, extent.left)
    const restFrom = (top: number): string =>
      `${sheet.name}!${nameOfArea({ top, left, bottom: Math.min(area.bottom, extent.bottom), right: Math.min(area.right, extent.right) })}`
    const waiting = merged.toSorted((a, b) => b.top - a.top)
    let merges: Area[] = []
    for (const row of rows) {
      if (chars >= maxChars) return restFrom(row.number)
      while (waiting.length > 0 && waiting.at(-1)!.top <= row.number) merges.push(waiting.pop()!)
      merges = merges.filter(({ bottom }) => bottom >= row.number)
      add(passageOf(book, sheet.name, row, left, merges))
    }
    return cut === Infinity ? undefined : restFrom(cut)
  }

  async function readSheet(sheet: Stored, range?: string): Promise<string | undefined> {
    const [isCharts, first, goesOn] = CHARTS.exec(range?.trim() ?? '') ?? []
    const area = range ? areaOf(range) : WHOLE_SHEET
    if (!isCharts && !area) throw missing()
    const rest = isCharts ? undefined : await readCells(sheet, area!)
    if (range && !isCharts) return rest
    const { charts, others } = drawingsOf?.(sheet, gaps) ?? { charts: [], others: [] }
    if (rest) {
      if (charts.length + others.length > 0) gaps.push(`Charts, pictures and notes are in part "${sheet.name}!charts".`)
      return rest
    }
    if (first && !charts[Number(first) - 1]) throw missing()
    if (!first) others.forEach(add)
    for (let number = Number(first || 1); number <= (first && !goesOn ? Number(first) : charts.length); number++) {
      if (chars >= maxChars) return `${sheet.name}!chart ${number}-`
      for (const passage of await charts[number - 1]!()) add(passage)
    }
    return undefined
  }

  let next: string | undefined
  if (part) {
    const { sheet, range } = locate(book.sheets, part)
    if (!sheet) throw missing()
    next = await readSheet(sheet, range)
  } else {
    const hidden = book.sheets.filter((sheet) => sheet.hidden).map(({ name }) => name)
    if (hidden.length > 0) gaps.push(`Hidden sheets are read only when asked for by name: ${listed(hidden)}.`)
    const waiting = book.sheets.filter((sheet) => !sheet.hidden)
    while (!next && waiting.length > 0) next = await readSheet(waiting.shift()!)
    if (waiting.length > 0) gaps.push(`Read these sheets by name: ${listed(waiting.map(({ name }) => name))}.`)
  }
  const sheets = book.sheets.map(({ name }) => name)
  return { outline: outline(), sheets, passages, gaps: [...filled.gaps(), ...gaps], ...(next && { next }) }
}

function describe(sheet: StoredSheet): string {
  const { extent } = sheet.layout()
  return `${sheet.name} (${extent ? nameOfArea(extent) : 'empty'}${sheet.hidden ? ', hidden' : ''})`
}

/** At least as many as fill `room`. `cut` is the first row that is left out. */
function rowsIn(sheet: StoredSheet, area: Area, room: number): { rows: Row[]; cut: number } {
  const rows = new Map<number, Row>()
  let [chars, last, cut] = [0, 0, Infinity]
  sheet.scan(
    (number) =>
      number >= area.top && number <= area.bottom && number < cut && ((column) => holds(area, number, column)),
    (row) => {
      const cells = row.cells.filter((cell) => isFilled(cell) && holds(area, cell.row, cell.column))
      if (cells.length === 0) return
      if (chars >= room && row.number > last) return void (cut = row.number)
      rows.set(row.number, { ...row, cells: [...(rows.get(row.number)?.cells ?? []), ...cells] })
      last = Math.max(last, row.number)
      for (const { value } of cells) chars += LEAST_CELL_CHARS + (typeof value === 'string' ? value.length : 0)
    },
  )
  return { rows: [...rows.values()].toSorted((a, b) => a.number - b.number), cut }
}

function passageOf(
  book: Workbook,
  sheet: string,
  { number: top, cells, hidden }: Row,
  left: number,
  merges: Area[],
): Passage {
  const byColumn = new Map(cells.map((cell) => [cell.column, cell]))
  const right = Math.max(...byColumn.keys())
  const shown = Array.from({ length: right - left + 1 }, (_, index): DocumentCell => {
    const column = left + index
    const merge = merges.find((each) => holds(each, top, column))
    const cell = shownCell(byColumn.get(column), book)
    if (merge?.top === top && merge.left === column) return { address: nameOfArea(merge), ...cell }
    return { address: addressOf(top, column), ...cell, ...(merge && { merged: merge.left < column ? 'left' : 'up' }) }
  })
  const place = `${sheet}!${nameOfArea({ top, bottom: top, left, right })}`
  return { place, ...rowOf(sheet, shown), ...(hidden && { note: 'hidden' }) }
}

/** Programs that write workbooks often store a formula without its value. */
export class ValueFiller {
  private dependencies?: Dependencies
  private readonly failed: string[] = []
  private count = 0

  constructor(private readonly book: Workbook) {}

  async fillIn(sheet: StoredSheet, cells: Cell[]): Promise<void> {
    const lacksValue = ({ formula, value }: Cell): boolean => Boolean(formula) && value === undefined
    const lacking = cells.filter(lacksValue)
    if (lacking.length === 0) return
    this.dependencies ??= new Dependencies(this.book)
    const sheets = this.dependencies.load(
      new CellSet(),
      lacking.map(({ row, column }) => ({ sheet, row, column })),
    )
    const values = (await import('./formulas.ts')).calculate(sheets, lacksValue, this.book.spelledOut)
    const loaded = sheets[this.book.sheets.indexOf(sheet)]!.cells
    for (const cell of lacking) {
      const address = addressOf(cell.row, cell.column)
      cell.value = values.get(loaded.get(address)!)
      if (cell.value === undefined) this.failed.push(`${sheet.name}!${address}`)
      else this.count++
    }
  }

  /** What the reader should know of that. */
  gaps(): string[] {
    const { count, failed } = this
    return [
      ...(count > 0 ? [`The file stores no value for ${counted(count, 'formula')}, worked out here instead.`] : []),
      ...(failed.length > 0
        ? [`These formulas have no stored value and could not be worked out: ${listed(failed)}.`]
        : []),
    ]
  }
}

export function shownCell(
  cell: Cell | undefined,
  { formats, dateOffset, struck }: Pick<Workbook, 'formats' | 'dateOffset' | 'struck'>,
): DocumentCell {
  const { value = '', formula, style = 0, shown } = cell ?? {}
  const plain = (): string => {
    if (typeof value === 'number') return shownNumber(value, formats[style], dateOffset)
    return typeof value === 'object' ? value.error : typeof value === 'string' ? value : String(value).toUpperCase()
  }
  const text = shown ?? (struck?.has(style) ? marked([{ text: plain(), struck: true }]) : plain())
  return { text, ...(typeof value === 'number' && { value }), ...(formula && { formula }) }
}
