import { isDateFormat } from 'numfmt'
import { addressOf, type Area, areaOf, holds, nameOfArea, WHOLE_SHEET } from './addresses.ts'
import { formulaRemarks, inputOf } from './cells.ts'
import { Dependencies } from './dependencies.ts'
import { rewriteSheet } from './edit-sheet.ts'
import { refused } from './formats.ts'
import { calculate } from './formulas.ts'
import type { Edited } from './jobs.ts'
import type { OfficePackage } from './office-package.ts'
import { listed } from './parts.ts'
import { shownCell } from './read-workbook.ts'
import { type Cell, type CellValue, locate, type Row, type Workbook } from './workbook.ts'
import { openXlsx, type XlsxSheet } from './xlsx-workbook.ts'
import { child, findAll, innerOf, parseXml, rewritten, type Splice, spliced, tag, type XmlNode } from './xml.ts'

const FIRST_OWN_FORMAT = 164
/** What the schema puts after `calcPr`. */
const AFTER_CALC = /^(oleSize|customWorkbookViews|pivotCaches|smartTag\w+|webPublish\w+|fileRecoveryPr|extLst)$/

interface Place {
  sheet: XlsxSheet
  row: number
  column: number
}

/** Only the cells that are set, the formulas that follow from them and what those use are held in memory. */
export function editXlsx(file: OfficePackage, given: Record<string, unknown>): Edited {
  const book = openXlsx(file)
  const places = Object.entries(given).map(([place, content]) => ({
    ...cellAt(book, place),
    ...inputOf(content, place),
  }))
  const dependencies = new Dependencies(book)
  for (const place of places) requireChangeable(file, place, dependencies.arraysOf(place.sheet))
  const affected = dependencies.dependentsOf(places)
  const rowStyles = new Map(book.sheets.map((sheet) => [sheet.name, new Map<number, Row['style']>()]))
  const sheets = dependencies.load(affected, places, (sheet, { number, style }) => {
    if (style !== undefined) rowStyles.get(sheet.name)!.set(number, style)
  })
  const cellsOf = (sheet: XlsxSheet): Map<string, Cell> => sheets[book.sheets.indexOf(sheet)]!.cells
  const line = ({ sheet, row, column }: Place): string => {
    const { text, formula } = shownCell(cellsOf(sheet).get(addressOf(row, column)), book)
    return `${sheet.name}!${addressOf(row, column)}  ${text}${formula ? ` {=${formula}}` : ''}\n`
  }
  const stale = new Set(
    book.sheets.flatMap((sheet) =>
      [...cellsOf(sheet).values()].filter(
        (cell) => cell.formula && (cell.value === undefined || affected.has(sheet, cell.row, cell.column)),
      ),
    ),
  )
  const before = places.map(line).join('')
  const calculated = calculate(sheets, (cell) => stale.has(cell), book.spelledOut)

  /** Each cell that is set, and the one that it replaces. */
  const set = new Map<Cell, Cell | undefined>()
  for (const place of places) {
    const { sheet, row, column, value, formula, format, dateFormat } = place
    const old = cellsOf(sheet).get(addressOf(row, column))
    // A new cell has the style of its row or its column, as it does in Excel.
    const kept = old?.style ?? rowStyles.get(sheet.name)!.get(row) ?? columnStyle(place)
    const wanted = format ?? (isDateFormat(book.formats[kept] ?? 'General') ? undefined : dateFormat)
    const style = wanted === undefined ? kept : styleWith(file, book, kept, wanted)
    if (old?.formula && !formula) for (const path of file.related(file.main, 'calcChain')) file.remove(path)
    const cell = { row, column, style, formula, value: dateFormat ? Number(value) - book.dateOffset : value }
    cellsOf(sheet).set(addressOf(row, column), cell)
    set.set(cell, old && set.has(old) ? set.get(old) : old)
  }

  // A stored value is replaced only where it could be reproduced before the change.
  const isTrusted = (cell: Cell): boolean => cell.value === undefined || same(calculated.get(cell), cell.value)
  const wanted = (cell: Cell): boolean => set.has(cell) || (stale.has(cell) && isTrusted(cell))
  const doubted = sheets.flatMap(({ name, cells }) =>
    [...cells.values()]
      .filter((cell) => stale.has(cell) && !isTrusted(cell))
      .map(({ row, column }) => `${name}!${addressOf(row, column)}`),
  )
  const results = calculate(sheets, wanted, book.spelledOut)
  const changed = new Set(set.keys())
  for (const cell of [...stale, ...set.keys()].filter((each) => each.formula && wanted(each))) {
    if (!set.has(cell) && same(calculated.get(cell), results.get(cell))) continue
    cell.value = results.get(cell)
    changed.add(cell)
  }
  for (const sheet of book.sheets) {
    const cells = [...cellsOf(sheet).values()].filter((cell) => changed.has(cell))
    if (cells.length > 0) rewriteSheet(file, sheet, cells, set)
  }
  const unsure = [...new Set([...doubted, ...dependencies.untraced])]
  if (unsure.length > 0 || [...changed].some(({ formula, value }) => formula && value === undefined))
    calculateOnOpening(file)
  const remarks = formulaRemarks(sheets, (cell) => changed.has(cell))
  if (unsure.length > 0)
    remarks.push(
      `These formulas, and any that use them, may show old values until a spreadsheet program recalculates: ${listed(unsure)}.`,
    )
  return { bytes: file.toBytes(), remarks, before, after: places.map(line).join('') }
}

function same(a: CellValue | undefined, b: CellValue | undefined): boolean {
  if (typeof a === 'number' && typeof b === 'number') return Math.abs(a - b) <= 1e-12 * Math.max(1, Math.abs(b))
  return JSON.stringify(a) === JSON.stringify(b)
}

function cellAt({ sheets }: Workbook<XlsxSheet>, place: string): Place {
  const { sheet, range = '' } = locate(sheets, place)
  const area = areaOf(range)
  if (sheet && area && area.top === area.bottom && area.left === area.right && holds(WHOLE_SHEET, area.top, area.left))
    return { sheet, row: area.top, column: area.left }
  throw refused(
    `"${place}" is not one cell, such as "${sheets[0]!.name}!B2". Its sheets are ${listed(sheets.map(({ name }) => name))}.`,
  )
}

/** Excel would hide such a value, or call the file damaged. */
function requireChangeable(file: OfficePackage, { sheet, row, column }: Place, arrays: Area[]): void {
  const place = `${sheet.name}!${addressOf(row, column)}`
  if (!child(sheet.layout().frame, 'sheetData')) throw refused(`${sheet.name} is a sheet without cells.`)
  const merged = sheet.layout().merged.find((area) => holds(area, row, column))
  if (merged && (merged.top !== row || merged.left !== column))
    throw refused(`${place} is merged into ${nameOfArea(merged)}. Set ${addressOf(merged.top, merged.left)}.`)
  const array = arrays.find((area) => holds(area, row, column))
  if (array) throw refused(`${place} is part of an array formula over ${nameOfArea(array)}.`)
  const isHeader = ({ attributes }: XmlNode): boolean => {
    const area = areaOf(attributes.ref ?? '')
    return attributes.headerRowCount !== '0' && area?.top === row && holds(area, row, column)
  }
  if (file.related(sheet.path, 'table').some((path) => isHeader(file.xml(path))))
    throw refused(`${place} names a column of a table. Rename it in a spreadsheet program.`)
}

function columnStyle({ sheet, column }: Place): number {
  const span = findAll(child(sheet.layout().frame, 'cols'), 'col').find(
    ({ attributes: { min, max } }) => Number(min) <= column && column <= Number(max),
  )
  return Number(span?.attributes.style ?? 0)
}

/** Adds a copy of a style that has another number format. */
function styleWith(file: OfficePackage, { formats }: Workbook, style: number, format: string): number {
  if (formats[style] === format) return style
  const [path] = file.related(file.main, 'styles')
  const source = path ? file.source(path) : '<none/>'
  const styles = parseXml(source)
  const [list, codes] = [child(styles, 'cellXfs'), child(styles, 'numFmts')]
  const base = list?.children[style]
  if (!path || !list || !base) throw refused('it has no styles, so it cannot take a date or a format.')
  const known = codes?.children.find(({ attributes }) => attributes.formatCode === format)?.attributes.numFmtId
  const numFmtId =
    known ??
    Math.max(FIRST_OWN_FORMAT, ...findAll(styles, 'numFmt').map(({ attributes }) => Number(attributes.numFmtId) + 1))
  const extended = (node: XmlNode, addition: string): Splice =>
    rewritten(node, { count: node.children.length + 1 }, innerOf(source, node) + addition)
  const splices = [extended(list, rewritten(base, { numFmtId, applyNumberFormat: 1 }, innerOf(source, base)).text)]
  const code = tag(`${styles.prefix}numFmt`, { numFmtId, formatCode: format })
  if (!known)
    splices.push(
      codes ? extended(codes, code) : insertion(styles.inner, tag(`${styles.prefix}numFmts`, { count: 1 }, code)),
    )
  file.replace(path, spliced(source, splices))
  return formats.push(format) - 1
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text }
}

function calculateOnOpening(file: OfficePackage): void {
  const book = file.xml(file.main)
  const settings = child(book, 'calcPr')
  const last = book.children.findLast(({ name }) => !AFTER_CALC.test(name))!
  const splice = settings
    ? rewritten(settings, { fullCalcOnLoad: 1 }, '')
    : insertion(last.end, tag(`${book.prefix}calcPr`, { fullCalcOnLoad: 1 }))
  file.replace(file.main, spliced(file.source(file.main), [splice]))
}
