// The names that a workbook's formulas use for cells: defined ones, and the columns of tables.
import { type Area, areaOf, holds, nameOfArea } from './addresses.ts'
import type { OfficePackage } from './office-package.ts'
import type { Cell, Workbook } from './workbook.ts'
import { unescaped } from './xlsx-strings.ts'
import { findAll, type XmlNode } from './xml.ts'

const QUOTED_OR_NAME =
  /"[^"]*"|'[^']*'|(?<![\p{L}\d_.$!#])([\p{L}_\\][\p{L}\d_.]*)(?![\p{L}\d_.(!$])(?:\[((?:\[[^\]]*\]|[^[\]])*)\])?/gu
const MAX_NESTING = 4

interface Table {
  sheet: string
  area: Area
  headers: number
  totals: number
  columns: string[]
}

/** What cannot be resolved stays as it is. */
export function namesOf(
  file: OfficePackage,
  book: XmlNode,
  sheets: { name: string; path: string }[],
): Workbook['spelledOut'] {
  const sheetNames = findAll(book, 'sheet').map(({ attributes }) => attributes.name)
  const defined = new Map(
    findAll(book, 'definedName').map(({ attributes: { name, localSheetId }, text }) => [
      `${sheetNames[Number(localSheetId)] ?? ''}!${name}`.toLowerCase(),
      text,
    ]),
  )
  let tables: Map<string, Table> | undefined

  function spell(formula: string, sheet: string, cell: Cell, depth = 0): string {
    tables ??= new Map(
      sheets.flatMap(({ name, path }) => file.related(path, 'table').flatMap((each) => tableOf(file.xml(each), name))),
    )
    if ((defined.size === 0 && tables.size === 0) || depth > MAX_NESTING) return formula
    return formula.replaceAll(QUOTED_OR_NAME, (whole, name?: string, items?: string) => {
      if (!name) return whole
      const table = tables!.get(name.toLowerCase())
      if (table) return rangeOf(table, items ?? '', cell) ?? `${name}[${items}]`
      const meaning = defined.get(`${sheet}!${name}`.toLowerCase()) ?? defined.get(`!${name}`.toLowerCase())
      if (!meaning) return whole
      // A name without `$` means other cells wherever it is used.
      if (/[!:](?:[A-Z]+\$?\d|\$[A-Z]+\d)/.test(meaning)) return `[${name}]`
      return /^(?:'[^']*'|[^\s!()+*/&,-]+)![$A-Z\d:]+$/.test(meaning)
        ? meaning
        : `(${spell(meaning, sheet, cell, depth + 1)})`
    })
  }

  // The engine would work out only the first cell of an array, so it is given a function that it does not know.
  return (formula, sheet, cell) =>
    cell.array ? `WHOLE_ARRAY(${spell(formula, sheet, cell)})` : spell(formula, sheet, cell)
}

function tableOf(node: XmlNode, sheet: string): [string, Table][] {
  const { displayName = '', ref = '', headerRowCount = 1, totalsRowCount = 0 } = node.attributes
  const area = areaOf(ref)
  const columns = findAll(node, 'tableColumn').map(({ attributes }) => unescaped(attributes.name ?? '').toLowerCase())
  return area
    ? [
        [
          displayName.toLowerCase(),
          { sheet, area, headers: Number(headerRowCount), totals: Number(totalsRowCount), columns },
        ],
      ]
    : []
}

/** For `Price`, `[#This Row],[Price]` or `[#All],[A]:[C]`. */
function rangeOf({ sheet, area, headers, totals, columns }: Table, items: string, { row }: Cell): string | undefined {
  const words = (
    items.startsWith('[') ? [...items.matchAll(/\[([^\]]*)\]/g)].map(([, word]) => word!) : [items]
  ).filter(Boolean)
  const rows: Record<string, [number, number]> = {
    '#all': [area.top, area.bottom],
    '#data': [area.top + headers, area.bottom - totals],
    '#headers': [area.top, area.top],
    '#totals': [area.bottom, area.bottom],
    '#this row': [row, row],
  }
  const [special = '#data', another] = words.filter((word) => word.startsWith('#'))
  const named = words
    .filter((word) => !word.startsWith('#'))
    .map((word) => area.left + columns.indexOf(word.replaceAll(/'(.)/g, '$1').toLowerCase()))
  const [top = 0, bottom = 0] = rows[special.toLowerCase()] ?? []
  const [left = area.left, right = named[0] ?? area.right] = named
  if (another || !holds(area, top, left) || !holds(area, bottom, right)) return undefined
  return `'${sheet.replaceAll("'", "''")}'!${nameOfArea({ top, left, bottom, right })}`
}
