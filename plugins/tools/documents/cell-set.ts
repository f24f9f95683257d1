import { addressOf, type Area } from './addresses.ts'
import type { Cell, Row, Sheet, StoredSheet } from './workbook.ts'

/** A byte for each row, and the first and last that are set. */
interface Column {
  rows: Uint8Array
  top: number
  bottom: number
}

/** The column that is set in each row that has any cell. */
const ANY = 0

/** Places in a workbook, at a byte each. */
export class CellSet {
  private readonly sheets = new Map<StoredSheet, Map<number, Column>>()

  addCell(sheet: StoredSheet, row: number, column: number): void {
    for (const each of [ANY, column]) this.fill(sheet, each, row, row)
  }

  /** As far as the sheet has cells. */
  addArea(sheet: StoredSheet, { top, left, bottom, right }: Area): void {
    const { extent } = sheet.layout()
    if (!extent || top > extent.bottom) return
    const last = Math.min(bottom, extent.bottom)
    this.fill(sheet, ANY, top, last)
    for (let column = left; column <= Math.min(right, extent.right); column++) this.fill(sheet, column, top, last)
  }

  has(sheet: StoredSheet, row: number, column: number): boolean {
    return this.sheets.get(sheet)?.get(column)?.rows[row] === 1
  }

  meets(sheet: StoredSheet, { top, left, bottom, right }: Area): boolean {
    if (top === bottom && left === right) return this.has(sheet, top, left)
    for (const [number, column] of this.sheets.get(sheet) ?? []) {
      if (number < left || number > right) continue
      if (column.rows.subarray(Math.max(top, column.top), Math.min(bottom, column.bottom) + 1).includes(1)) return true
    }
    return false
  }

  /** What these places hold. Cells that `isKept` does not pick become inputs. `onRow` sees each row that has a place. */
  load(
    sheets: StoredSheet[],
    isKept: (sheet: StoredSheet, cell: Cell) => boolean = () => true,
    onRow?: (sheet: StoredSheet, row: Row) => void,
  ): Sheet[] {
    return sheets.map((sheet) => {
      const cells = new Map<string, Cell>()
      const inputs: NonNullable<Sheet['inputs']> = []
      if (this.sheets.has(sheet))
        sheet.scan(
          (row) => this.has(sheet, row, ANY) && ((column) => this.has(sheet, row, column)),
          (line) => {
            onRow?.(sheet, line)
            for (const cell of line.cells.filter(({ row, column }) => this.has(sheet, row, column))) {
              if (isKept(sheet, cell)) cells.set(addressOf(cell.row, cell.column), cell)
              else if (cell.value !== undefined) (inputs[cell.column] ??= [])[cell.row] = cell.value
            }
          },
        )
      return { name: sheet.name, cells, inputs }
    })
  }

  private fill(sheet: StoredSheet, number: number, top: number, bottom: number): void {
    if (!this.sheets.has(sheet)) this.sheets.set(sheet, new Map())
    const columns = this.sheets.get(sheet)!
    if (!columns.has(number)) columns.set(number, { rows: new Uint8Array(), top, bottom })
    const column = columns.get(number)!
    if (bottom >= column.rows.length) {
      const rows = new Uint8Array(Math.max(bottom + 1, 2 * column.rows.length))
      rows.set(column.rows)
      column.rows = rows
    }
    column.rows.fill(1, top, bottom + 1)
    column.top = Math.min(column.top, top)
    column.bottom = Math.max(column.bottom, bottom)
  }
}
