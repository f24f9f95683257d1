// Writes changed cells into a sheet as it streams by. Every other row stays byte for byte.
import { addressOf, areaOf, nameOfArea, shifted } from './addresses.ts'
import { cellXml } from './cells.ts'
import type { OfficePackage } from './office-package.ts'
import { type Cell, including } from './workbook.ts'
import { decoded, segmentsOf } from './xlsx-rows.ts'
import type { XlsxSheet } from './xlsx-workbook.ts'
import { child, escaped, findAll, parseXml, rewritten, tag } from './xml.ts'

const PIECE_CHARS = 100_000

/** `set` has the cells that are replaced whole, with what they replace. The other `cells` only get a new value. */
export function rewriteSheet(
  file: OfficePackage,
  sheet: XlsxSheet,
  cells: Cell[],
  set: Map<Cell, Cell | undefined>,
): void {
  const { frame, extent } = sheet.layout()
  const { prefix } = child(frame, 'sheetData')!
  const byRow = new Map<number, Map<number, Cell>>()
  for (const cell of cells) byRow.set(cell.row, (byRow.get(cell.row) ?? new Map()).set(cell.column, cell))
  // Cells that shared the formula of one that is replaced get it spelled out.
  const origins = new Map(
    cells.flatMap((cell) => set.get(cell) ?? []).flatMap((old) => (old.sharedAs ? [[old.sharedAs, old]] : [])),
  )
  const ref = nameOfArea(
    cells.reduce((area, { row, column }) => including(area, row, column), extent && { ...extent })!,
  )
  const added = [...byRow.keys()].filter((row) => !sheet.hasRow(row)).toSorted((a, b) => b - a)

  function rowXml(row: number, source = tag(`${prefix}row`)): string {
    const node = parseXml(source)
    const changes = byRow.get(row) ?? new Map<number, Cell>()
    const sources = new Map([...changes].map(([column, cell]) => [column, cellXml(cell, prefix)]))
    let column = 0
    for (const element of findAll(node, 'c')) {
      column = areaOf(element.attributes.r ?? '')?.left ?? column + 1
      const [cell, formula] = [changes.get(column), child(element, 'f')]
      if (cell && set.has(cell)) continue
      const origin = origins.get(formula?.attributes.si ?? '')
      const formulaXml = origin
        ? tag(`${prefix}f`, {}, escaped(shifted(origin.formula!, row - origin.row, column - origin.column)))
        : formula && source.slice(formula.start, formula.end)
      const inner = element.children.map((each) => (each === formula ? formulaXml : source.slice(each.start, each.end)))
      sources.set(
        column,
        cell
          ? cellXml(cell, prefix, formulaXml)
          : rewritten(element, { r: addressOf(row, column) }, inner.join('')).text,
      )
    }
    const ordered = [...sources].toSorted(([a], [b]) => a - b).map(([, xml]) => xml)
    return Buffer.from(rewritten(node, { r: row, spans: undefined }, ordered.join('')).text).toString('latin1')
  }

  function* pieces(): Iterable<Buffer> {
    let pending = ''
    for (const { kind, xml, row } of segmentsOf(file.pieces(sheet.path))) {
      while (kind !== 'head' && added.length > 0 && (kind === 'tail' || added.at(-1)! < row))
        pending += rowXml(added.pop()!)
      if (kind === 'head')
        pending += xml.replace(/(<(?:[\w.-]+:)?dimension\s+ref=["'])[^"']*/, (_, start: string) => start + ref)
      else if (kind === 'row' && (byRow.has(row) || (origins.size > 0 && xml.includes('si='))))
        pending += rowXml(row, decoded(xml))
      else pending += xml
      if (pending.length < PIECE_CHARS) continue
      yield Buffer.from(pending, 'latin1')
      pending = ''
    }
    yield Buffer.from(pending, 'latin1')
  }

  file.put(sheet.path, pieces())
}
