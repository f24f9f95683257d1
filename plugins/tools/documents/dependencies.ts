// Which formulas use which cells. It keeps a few numbers for each reference, and no cell.
import { addressOf, type Area, columnNumber, WHOLE_SHEET } from './addresses.ts'
import { CellSet } from './cell-set.ts'
import type { Cell, Row, Sheet, StoredSheet, Workbook } from './workbook.ts'

const TEXT = /"[^"]*"/g
const REFERENCE =
  /"[^"]*"|(?<![\p{L}\d_.])(?:(?:'((?:[^']|'')+)'|([\p{L}\d_.]+))!)?\$?(?:([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?|([A-Z]{1,3}):\$?([A-Z]{1,3})|(\d+):\$?(\d+))(?![\p{L}\d_(!])/giu
/** A reference that is computed, that is to another file or over several sheets, or that could not be spelled out. */
const UNTRACED = /INDIRECT\(|\[|:[^\s!(),+*/&<>=^-]*!/i
/** These reach past the cells that they name. */
const REACHING = /\b(?:OFFSET|ANCHORARRAY)\(|\):|:[A-Z]+\(/i
/** The sheet, row and column of a formula, whether it has a value, and the sheet and area that it uses. */
const FIELDS = 9

interface Place {
  sheet: StoredSheet
  row: number
  column: number
}

interface Use extends Place {
  hasValue: boolean
  target: StoredSheet
  area: Area
}

export class Dependencies {
  /** The formulas of which it is not known what they use. */
  readonly untraced: string[] = []
  private readonly arrays = new Map<StoredSheet, Area[]>()
  private readonly byName: Map<string, StoredSheet>
  private uses = new Int32Array(1024 * FIELDS)
  private length = 0

  constructor(private readonly book: Workbook) {
    this.byName = new Map(book.sheets.map((sheet) => [sheet.name.toLowerCase(), sheet]))
    for (const sheet of book.sheets) {
      this.arrays.set(sheet, [])
      sheet.scan(
        () => 'formulas',
        ({ cells }) => cells.forEach((cell) => this.note(sheet, cell)),
      )
    }
  }

  arraysOf(sheet: StoredSheet): Area[] {
    return this.arrays.get(sheet)!
  }

  /** These places, and every formula that follows from them. */
  dependentsOf(places: Place[]): CellSet {
    const found = new CellSet()
    for (const { sheet, row, column } of places) found.addCell(sheet, row, column)
    this.untilSettled(({ sheet, row, column, target, area }) => {
      if (found.has(sheet, row, column) || !found.meets(target, area)) return false
      found.addCell(sheet, row, column)
      return true
    })
    return found
  }

  /**
   * The cells with which `formulas` can be worked out, and also the formulas that `places` are about to get. A formula
   * among them that has no value brings what it uses.
   */
  load(
    formulas: CellSet,
    places: (Place & { formula?: string })[],
    onRow?: (sheet: StoredSheet, row: Row) => void,
  ): Sheet[] {
    const needed = new CellSet()
    for (const { sheet, row, column, formula = '' } of places) {
      needed.addCell(sheet, row, column)
      for (const { target, area } of this.referencesOf(sheet, { row, column, formula, style: 0 }).found)
        needed.addArea(target, area)
    }
    this.untilSettled(({ sheet, row, column, hasValue, target, area }) => {
      if (!formulas.has(sheet, row, column) && (hasValue || !needed.has(sheet, row, column))) return false
      needed.addCell(sheet, row, column)
      needed.addArea(target, area)
      return true
    })
    return needed.load(this.book.sheets, onRow)
  }

  private note(sheet: StoredSheet, cell: Cell): void {
    if (!cell.formula) return
    if (cell.array) this.arraysOf(sheet).push(cell.array)
    const { found, isComplete } = this.referencesOf(sheet, cell)
    if (!isComplete) this.untraced.push(`${sheet.name}!${addressOf(cell.row, cell.column)}`)
    const { sheets } = this.book
    for (const { target, area } of found) {
      if (this.length === this.uses.length) {
        const old = this.uses
        this.uses = new Int32Array(2 * old.length)
        this.uses.set(old)
      }
      const source = [sheets.indexOf(sheet), cell.row, cell.column, Number(cell.value !== undefined)]
      this.uses.set([...source, sheets.indexOf(target), area.top, area.left, area.bottom, area.right], this.length)
      this.length += FIELDS
    }
  }

  private referencesOf(sheet: StoredSheet, cell: Cell): { found: Pick<Use, 'target' | 'area'>[]; isComplete: boolean } {
    const formula = this.book.spelledOut?.(cell.formula!, sheet.name, cell) ?? cell.formula!
    const bare = formula.replaceAll(TEXT, '')
    const isReaching = REACHING.test(bare)
    const found = [...formula.matchAll(REFERENCE)].flatMap((match) => {
      const [whole, quoted, plain = quoted?.replaceAll("''", "'")] = match
      const target = plain ? this.byName.get(plain.toLowerCase()) : sheet
      return whole.startsWith('"') || !target ? [] : [{ target, area: isReaching ? WHOLE_SHEET : areaIn(match) }]
    })
    return { found, isComplete: !UNTRACED.test(bare) }
  }

  /** Goes over the uses, down and up in turn, until `step` takes no more. One that it takes is not offered again. */
  private untilSettled(step: (use: Use) => boolean): void {
    const { uses, book } = this
    let open = Int32Array.from({ length: this.length / FIELDS }, (_, index) => index * FIELDS)
    for (let before = Infinity; open.length < before; open.reverse()) {
      before = open.length
      open = open.filter(
        (at) =>
          !step({
            sheet: book.sheets[uses[at]!]!,
            row: uses[at + 1]!,
            column: uses[at + 2]!,
            hasValue: uses[at + 3] === 1,
            target: book.sheets[uses[at + 4]!]!,
            area: { top: uses[at + 5]!, left: uses[at + 6]!, bottom: uses[at + 7]!, right: uses[at + 8]! },
          }),
      )
    }
  }
}

function areaIn([, , , left, top, right = left, bottom = top, from, to, first, last]: RegExpMatchArray): Area {
  const rows = [top ?? first ?? 1, bottom ?? last ?? WHOLE_SHEET.bottom].map((row) =>
    Math.min(Number(row), WHOLE_SHEET.bottom),
  )
  const columns = [left ?? from ?? 'A', right ?? to ?? 'XFD'].map(columnNumber)
  return { top: Math.min(...rows), left: Math.min(...columns), bottom: Math.max(...rows), right: Math.max(...columns) }
}
