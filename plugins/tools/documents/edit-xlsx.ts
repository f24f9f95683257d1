import { isDateFormat } from 'numfmt'
import { addressOf, type Area, areaOf, holds, nameOfArea, WHOLE_SHEET } from './addresses.ts'
import { cellXml, formulaRemarks, inputOf } from './cells.ts'
import { refused } from './formats.ts'
import { calculate } from './formulas.ts'
import type { Edited } from './jobs.ts'
import type { OfficePackage } from './office-package.ts'
import { listed } from './parts.ts'
import { extentOf, shownCell } from './read-xlsx.ts'
import { type Cell, type CellValue, locate, openWorkbook, type StoredSheet, type Workbook } from './workbook.ts'
import { child, findAll, innerOf, parseXml, rewritten, type Splice, spliced, tag, type XmlNode } from './xml.ts'

const FIRST_OWN_FORMAT = 164
/** What the schema puts after `calcPr`. */
const AFTER_CALC = /^(oleSize|customWorkbookViews|pivotCaches|smartTag\w+|webPublish\w+|fileRecoveryPr|extLst)$/

export function editXlsx(file: OfficePackage, given: Record<string, unknown>): Edited {
  const book = openWorkbook(file)
  const calculated = calculate(book.sheets)
  const trees = new Map<StoredSheet, XmlNode>()
  const treeOf = (sheet: StoredSheet): XmlNode => trees.get(sheet) ?? trees.set(sheet, file.xml(sheet.path)).get(sheet)!
  const set = new Set<Cell>()
  const change = { before: '', after: '' }
  const line = (sheet: StoredSheet, address: string): string => {
    const { text, formula } = shownCell(sheet.cells.get(address), book)
    return `${sheet.name}!${address}  ${text}${formula ? ` {=${formula}}` : ''}\n`
  }

  const places = Object.entries(given).map(([place, content]) => {
    const { sheet, row, column } = cellAt(book, place)
    requireChangeable(file, sheet, treeOf(sheet), row, column)
    const address = addressOf(row, column)
    change.before += line(sheet, address)
    const { value, formula, format, dateFormat } = inputOf(content, place)
    const kept = styleAt(treeOf(sheet), row, column)
    const wanted = format ?? (isDateFormat(book.formats[kept] ?? 'General') ? undefined : dateFormat)
    const style = wanted === undefined ? kept : styleWith(file, book, kept, wanted)
    if (sheet.cells.get(address)?.formula && !formula)
      for (const path of file.related(file.main, 'calcChain')) file.remove(path)
    const cell = { row, column, style, formula, value: dateFormat ? Number(value) - book.dateOffset : value }
    sheet.cells.set(address, cell)
    set.add(cell)
    return { sheet, address }
  })

  // A stored value is replaced only where it could be reproduced before the change.
  const isTrusted = (cell: Cell): boolean => cell.value === undefined || same(calculated.get(cell), cell.value)
  const doubted = book.sheets.flatMap(({ name, cells }) =>
    [...cells].filter(([, cell]) => cell.formula && !isTrusted(cell)).map(([address]) => `${name}!${address}`),
  )
  const updated = new Set<Cell>()
  for (const [cell, value] of calculate(book.sheets, isTrusted)) {
    if (!set.has(cell) && same(calculated.get(cell), value)) continue
    cell.value = value
    updated.add(cell)
  }
  for (const sheet of book.sheets) {
    const cells = [...sheet.cells.values()].filter((cell) => set.has(cell) || updated.has(cell))
    if (cells.length > 0) file.replace(sheet.path, sheetWith(file.source(sheet.path), treeOf(sheet), sheet, cells, set))
  }
  if (doubted.length > 0) calculateOnOpening(file)
  for (const { sheet, address } of places) change.after += line(sheet, address)
  const remarks = formulaRemarks(book.sheets, (cell) => set.has(cell) || updated.has(cell))
  if (doubted.length > 0)
    remarks.push(
      `These formulas, and any that use them, may show old values until a spreadsheet program recalculates: ${listed(doubted)}.`,
    )
  return { bytes: file.toBytes(), remarks, ...change }
}

function same(a: CellValue | undefined, b: CellValue): boolean {
  if (typeof a === 'number' && typeof b === 'number') return Math.abs(a - b) <= 1e-12 * Math.max(1, Math.abs(b))
  return JSON.stringify(a) === JSON.stringify(b)
}

function cellAt(book: Workbook, place: string): { sheet: StoredSheet; row: number; column: number } {
  const { sheet, range = '' } = locate(book, place)
  const area = areaOf(range)
  if (sheet && area && area.top === area.bottom && area.left === area.right && holds(WHOLE_SHEET, area.top, area.left))
    return { sheet, row: area.top, column: area.left }
  throw refused(
    `"${place}" is not one cell, such as "${book.sheets[0]!.name}!B2". Its sheets are ${listed(book.sheets.map(({ name }) => name))}.`,
  )
}

/** Excel would hide such a value, or call the file damaged. */
function requireChangeable(file: OfficePackage, sheet: StoredSheet, tree: XmlNode, row: number, column: number): void {
  const place = `${sheet.name}!${addressOf(row, column)}`
  const around = ({ attributes }: XmlNode): Area[] =>
    [areaOf(attributes.ref ?? '') ?? []].flat().filter((area) => holds(area, row, column))
  const merged = sheet.merged.find((area) => holds(area, row, column))
  if (merged && (merged.top !== row || merged.left !== column))
    throw refused(`${place} is merged into ${nameOfArea(merged)}. Set ${addressOf(merged.top, merged.left)}.`)
  const [array] = findAll(tree, 'f')
    .filter(({ attributes }) => attributes.t === 'array')
    .flatMap(around)
  if (array && nameOfArea(array).includes(':'))
    throw refused(`${place} is part of an array formula over ${nameOfArea(array)}.`)
  const tables = file.related(sheet.path, 'table').map((path) => file.xml(path))
  if (tables.some((table) => table.attributes.headerRowCount !== '0' && around(table)[0]?.top === row))
    throw refused(`${place} names a column of a table. Rename it in a spreadsheet program.`)
}

/** Rows or cells by their number. One without `r` follows the one before it. */
function numbered(parent: XmlNode | undefined, name: 'row' | 'c'): Map<number, XmlNode> {
  let last = 0
  const numberOf = (r: string): number => (name === 'row' ? Number(r) : areaOf(r)!.left)
  return new Map(
    findAll(parent, name).map((node) => [(last = node.attributes.r ? numberOf(node.attributes.r) : last + 1), node]),
  )
}

/** A new cell has the style of its row or its column, as it does in Excel. */
function styleAt(tree: XmlNode, row: number, column: number): number {
  const line = numbered(child(tree, 'sheetData'), 'row').get(row)
  const cell = numbered(line, 'c').get(column)
  const span = findAll(child(tree, 'cols'), 'col').find(
    ({ attributes: { min, max } }) => Number(min) <= column && column <= Number(max),
  )
  return Number((cell ? cell.attributes.s : (line?.attributes.s ?? span?.attributes.style)) ?? 0)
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

function sheetWith(source: string, tree: XmlNode, sheet: StoredSheet, changed: Cell[], set: Set<Cell>): string {
  const data = child(tree, 'sheetData')!
  const { prefix } = data
  const sourceOf = (node: XmlNode): string => source.slice(node.start, node.end)
  const rows = numbered(data, 'row')
  const nodeOf = ({ row, column }: Cell): XmlNode | undefined => numbered(rows.get(row), 'c').get(column)
  const groupOf = (cell: Cell): string | undefined => child(nodeOf(cell), 'f')?.attributes.si
  // Cells that shared a formula with one that is replaced get it spelled out.
  const broken = new Set(changed.filter((cell) => set.has(cell)).flatMap((cell) => groupOf(cell) ?? []))
  const orphans = new Set(
    broken.size > 0 ? [...sheet.cells.values()].filter((cell) => broken.has(groupOf(cell) ?? '')) : [],
  )

  const byRow = new Map<number, Map<number, string>>()
  for (const cell of [...changed, ...orphans]) {
    const formula = set.has(cell) || orphans.has(cell) ? undefined : child(nodeOf(cell), 'f')
    const cells =
      byRow.get(cell.row) ??
      new Map([...numbered(rows.get(cell.row), 'c')].map(([column, node]) => [column, sourceOf(node)]))
    byRow.set(cell.row, cells.set(cell.column, cellXml(cell, prefix, formula && sourceOf(formula))))
  }
  const rowSources = new Map([...rows].map(([row, node]) => [row, sourceOf(node)]))
  for (const [r, cells] of byRow)
    rowSources.set(r, tag(`${prefix}row`, { ...rows.get(r)?.attributes, r, spans: undefined }, inOrder(cells)))
  const dimension = child(tree, 'dimension')
  const ref = nameOfArea(extentOf([...sheet.cells.values()]))
  return spliced(source, [
    rewritten(data, {}, inOrder(rowSources)),
    ...(dimension ? [rewritten(dimension, { ref }, '')] : []),
  ])
}

function inOrder(sources: Map<number, string>): string {
  return [...sources]
    .toSorted(([a], [b]) => a - b)
    .map(([, source]) => source)
    .join('')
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
