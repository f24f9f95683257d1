// Which formulas use which cells. It keeps a few numbers for each reference, and no cell.
import { addressOf, type Area, REFERENCE, referenceIn, WHOLE_SHEET } from './addresses.ts'
import { CellSet } from './cell-set.ts'
import type { Cell, Row, Sheet, StoredSheet, Workbook } from './workbook.ts'

const TEXT = /"[^"]*"/g
/** A reference that is computed, that is to another file or over several sheets, or that could not be spelled out. */
const UNTRACED = /INDIRECT\(|\[|:[^\s!(),+*/&<>=^-]*!/i
/** These reach past the cells that they name. */
const REACHING = /\b(?:OFFSET|ANCHORARRAY)\(|\):|:[A-Z]+\(/i
/** The sheet, row and column of a formula, whether it has a value, and the sheet and area that it uses. */
const FIELDS = 9
const USES_IN_BLOCK = 4096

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
  private readonly blocks: Int32Array[] = []
  private count = 0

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
    const isKept = (sheet: StoredSheet, { row, column, formula, value }: Cell): boolean =>
      formulas.has(sheet, row, column) || (Boolean(formula) && value === undefined)
    return needed.load(this.book.sheets, isKept, onRow)
  }

  private note(sheet: StoredSheet, cell: Cell): void {
    if (!cell.formula) return
    if (cell.array) this.arraysOf(sheet).push(cell.array)
    const { found, isComplete } = this.referencesOf(sheet, cell)
    if (!isComplete) this.untraced.push(`${sheet.name}!${addressOf(cell.row, cell.column)}`)
    const { sheets } = this.book
    for (const { target, area } of found) {
      const at = (this.count++ % USES_IN_BLOCK) * FIELDS
      if (at === 0) this.blocks.push(new Int32Array(USES_IN_BLOCK * FIELDS))
      const [own, other, hasValue] = [sheets.indexOf(sheet), sheets.indexOf(target), Number(cell.value !== undefined)]
      this.blocks
        .at(-1)!
        .set([own, cell.row, cell.column, hasValue, other, area.top, area.left, area.bottom, area.right], at)
    }
  }

  private referencesOf(sheet: StoredSheet, cell: Cell): { found: Pick<Use, 'target' | 'area'>[]; isComplete: boolean } {
    const formula = this.book.spelledOut?.(cell.formula!, sheet.name, cell) ?? cell.formula!
    const bare = formula.replaceAll(TEXT, '')
    const isReaching = REACHING.test(bare)
    const found = [...formula.matchAll(REFERENCE)].flatMap((match) => {
      const reference = referenceIn(match)
      const target = reference?.sheet ? this.byName.get(reference.sheet.toLowerCase()) : sheet
      return reference && target ? [{ target, area: isReaching ? WHOLE_SHEET : reference.area }] : []
    })
    return { found, isComplete: !UNTRACED.test(bare) }
  }

  /** Goes over the uses, down and up in turn, until `step` takes no more. One that it takes is not offered again. */
  private untilSettled(step: (use: Use) => boolean): void {
    const isTaken = new Uint8Array(this.count)
    for (let [isDown, goesOn] = [true, true]; goesOn; isDown = !isDown) {
      goesOn = false
      for (let turn = 0; turn < this.count; turn++) {
        const index = isDown ? turn : this.count - 1 - turn
        if (isTaken[index] || !step(this.useAt(index))) continue
        isTaken[index] = 1
        goesOn = true
      }
    }
  }

  private useAt(index: number): Use {
    const block = this.blocks[Math.floor(index / USES_IN_BLOCK)]!
    const at = (index % USES_IN_BLOCK) * FIELDS
    return {
      sheet: this.book.sheets[block[at]!]!,
      row: block[at + 1]!,
      column: block[at + 2]!,
      hasValue: block[at + 3] === 1,
      target: this.book.sheets[block[at + 4]!]!,
      area: { top: block[at + 5]!, left: block[at + 6]!, bottom: block[at + 7]!, right: block[at + 8]! },
    }
  }
}
