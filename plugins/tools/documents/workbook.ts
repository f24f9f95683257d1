// A workbook of any format. Its rows are visited and not kept, so that a big one takes little memory.
import { dateToSerial } from 'numfmt'
import type { Area } from './addresses.ts'

export type CellValue = string | number | boolean | { error: string }

export interface Cell {
  row: number
  column: number
  value?: CellValue
  formula?: string
  /** Its index among the workbook's styles. */
  style: number
  /** How it is shown, where that does not follow from its value and style. */
  shown?: string
  /** The cells that its array formula fills. */
  array?: Area
  /** The id under which other cells share its formula. */
  sharedAs?: string
}

export interface Sheet {
  name: string
  /** By address. */
  cells: Map<string, Cell>
  /** Values that formulas only use, by column and row. They take a tenth of the room that cells would. */
  inputs?: (CellValue | undefined)[][]
}

export interface Row {
  number: number
  hidden?: boolean
  style?: number
  /** Some may be empty. */
  cells: Cell[]
}

export interface Layout {
  /** Around all cells that are not empty. */
  extent?: Area
  merged: Area[]
}

/** The cells of a row: those with formulas, or those of some columns. */
export type Picked = 'formulas' | ((column: number) => boolean)

export interface StoredSheet {
  name: string
  hidden: boolean
  /** `wants` is asked about each row in turn. Cells that it does not pick may be left out. */
  scan(wants: (row: number) => Picked | false, visit: (row: Row) => void): void
  /** It costs a scan, unless one has been made. */
  layout(): Layout
}

export interface Workbook<Stored extends StoredSheet = StoredSheet> {
  sheets: Stored[]
  /** The number format of each style. */
  formats: string[]
  /** The styles whose text is struck out. */
  struck?: Set<number>
  /** What makes a stored date count from 1900. */
  dateOffset: number
  /** A formula with references in place of its names. */
  spelledOut?(this: void, formula: string, sheet: string, cell: Cell): string
  gaps?: string[]
  /** Those whose places are not known. */
  pictures?: Uint8Array[]
}

export function isFilled({ value, formula }: Cell): boolean {
  return value !== undefined || Boolean(formula)
}

/** Grows `area` to hold a cell. */
export function including(area: Area | undefined, row: number, column: number): Area {
  if (!area) return { top: row, left: column, bottom: row, right: column }
  area.top = Math.min(area.top, row)
  area.left = Math.min(area.left, column)
  area.bottom = Math.max(area.bottom, row)
  area.right = Math.max(area.right, column)
  return area
}

/** For the formats that are read whole. */
export function sheetOf(
  name: string,
  cells: Cell[],
  { hidden = false, merged = [], hiddenRows }: { hidden?: boolean; merged?: Area[]; hiddenRows?: Set<number> } = {},
): StoredSheet {
  const rows = new Map<number, Row>()
  let extent: Area | undefined
  for (const cell of cells.filter(isFilled)) {
    if (!rows.has(cell.row)) rows.set(cell.row, { number: cell.row, hidden: hiddenRows?.has(cell.row), cells: [] })
    rows.get(cell.row)!.cells.push(cell)
    extent = including(extent, cell.row, cell.column)
  }
  const ordered = [...rows.values()].toSorted((a, b) => a.number - b.number)
  return {
    name,
    hidden,
    scan(wants, visit) {
      for (const row of ordered) if (wants(row.number)) visit(row)
    },
    layout: () => ({ extent, merged }),
  }
}

/** The sheet and the rest of `Sales!B2`, `'Q1 sales'!B2` or `Sales`. Without a sheet's name it is the first one shown. */
export function locate<Stored extends StoredSheet>(
  sheets: Stored[],
  place: string,
): { sheet?: Stored; range?: string } {
  const named = (name: string): Stored | undefined => {
    const bare = name.trim().replace(/^'(.*)'$/, (_, inner: string) => inner.replaceAll("''", "'"))
    return sheets.find((sheet) => sheet.name.trim().toLowerCase() === bare.trim().toLowerCase())
  }
  const whole = named(place)
  if (whole) return { sheet: whole }
  const [, name, range] = /^(.*)[!！](.*)$/.exec(place) ?? []
  return name ? { sheet: named(name), range } : { sheet: sheets.find(({ hidden }) => !hidden), range: place }
}

/** The number that a spreadsheet stores for `2026-03-02` or `2026-03-02T09:30`. */
export function serialOf(date: string): number | undefined {
  const numbers = /^(\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?[.\d]*Z?)?$/
    .exec(date)
    ?.slice(1)
    .map((each) => Number(each ?? 0))
  if (!numbers) return undefined
  const [year = 0, month = 0, day] = numbers
  const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1
  return exists ? (dateToSerial(numbers) ?? undefined) : undefined
}
