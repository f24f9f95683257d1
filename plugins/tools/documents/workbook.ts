import { dateToSerial, getFormatFromId } from 'numfmt'
import { addressOf, type Area, areaOf, shifted } from './addresses.ts'
import { damaged } from './formats.ts'
import type { OfficePackage } from './office-package.ts'
import { child, findAll, isOn, parseXml, prefixed, type XmlNode } from './xml.ts'

export type CellValue = string | number | boolean | { error: string }

export interface Cell {
  row: number
  column: number
  value?: CellValue
  formula?: string
  /** Its index among the workbook's styles. */
  style: number
}

export interface Sheet {
  name: string
  /** By address. */
  cells: Map<string, Cell>
}

export interface StoredSheet extends Sheet {
  path: string
  hidden: boolean
  hiddenRows: Set<number>
  merged: Area[]
}

export interface Workbook {
  sheets: StoredSheet[]
  /** The number format of each style. */
  formats: string[]
  /** What makes a stored date count from 1900. */
  dateOffset: number
}

const DAYS_FROM_1900_TO_1904 = 1462

export function openWorkbook(file: OfficePackage): Workbook {
  const book = file.xml(file.main)
  const strings = findAll(file.relatedXml(file.main, 'sharedStrings'), 'si').map(stringOf)
  const paths = new Map(file.relations(file.main).map(({ id, path }) => [id, path]))
  const sheets = findAll(book, 'sheet').map((sheet) => {
    const { name = '', state = 'visible' } = sheet.attributes
    const path = paths.get(prefixed(sheet, 'id') ?? '') ?? name
    return { name, path, hidden: state !== 'visible', ...parseSheet(file.source(path), strings) }
  })
  if (sheets.length === 0) throw damaged('it has no sheets')
  const dateOffset = isOn(child(book, 'workbookPr')?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0
  return { sheets, formats: formatsOf(file.relatedXml(file.main, 'styles')), dateOffset }
}

/** The sheet and the rest of `Sales!B2`, `'Q1 sales'!B2` or `Sales`. Without a sheet's name it is the first one shown. */
export function locate({ sheets }: Workbook, place: string): { sheet?: StoredSheet; range?: string } {
  const named = (name: string): StoredSheet | undefined => {
    const bare = name.trim().replace(/^'(.*)'$/, (_, inner: string) => inner.replaceAll("''", "'"))
    return sheets.find((sheet) => sheet.name.trim().toLowerCase() === bare.trim().toLowerCase())
  }
  const whole = named(place)
  if (whole) return { sheet: whole }
  const [, name, range] = /^(.*)[!！](.*)$/.exec(place) ?? []
  return name ? { sheet: named(name), range } : { sheet: sheets.find(({ hidden }) => !hidden), range: place }
}

function formatsOf(styles: XmlNode | undefined): string[] {
  const own = new Map(
    findAll(child(styles, 'numFmts'), 'numFmt').map(({ attributes }) => [
      Number(attributes.numFmtId),
      attributes.formatCode,
    ]),
  )
  return findAll(child(styles, 'cellXfs'), 'xf').map(({ attributes }) => {
    const id = Number(attributes.numFmtId ?? 0)
    return own.get(id) ?? builtInFormat(id)
  })
}

/** These follow the reader's region, so dates are shown in the one order that cannot be misread. */
function builtInFormat(id: number): string {
  if (id === 22) return 'yyyy-mm-dd hh:mm'
  if ((id >= 32 && id <= 35) || id === 55 || id === 56) return 'hh:mm:ss'
  if (id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return 'yyyy-mm-dd'
  return getFormatFromId(id) || 'General'
}

/** Phonetic guides are left out. */
function stringOf(node: XmlNode): string {
  return unescaped(
    findAll(node, 't', 'rPh')
      .map(({ name, text }) => (name === 't' ? text : ''))
      .join(''),
  )
}

function unescaped(text: string): string {
  return text.replaceAll(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
}

function parseSheet(source: string, strings: string[]): Pick<StoredSheet, 'cells' | 'hiddenRows' | 'merged'> {
  const cells = new Map<string, Cell>()
  const hiddenRows = new Set<number>()
  const shared = new Map<string, Cell>()
  let row = 0
  const rest = parseXml(source, (node) => {
    if (node.name !== 'row') return false
    row = Number(node.attributes.r ?? row + 1)
    if (isOn(node.attributes.hidden)) hiddenRows.add(row)
    let column = 0
    for (const element of findAll(node, 'c')) {
      column = areaOf(element.attributes.r ?? '')?.left ?? column + 1
      const cell: Cell = { row, column, value: valueOf(element, strings), style: Number(element.attributes.s ?? 0) }
      const { text, attributes: { si } = {} } = child(element, 'f') ?? {}
      const origin = si === undefined ? undefined : shared.get(si)
      cell.formula = text || (origin && shifted(origin.formula!, row - origin.row, column - origin.column))
      if (text && si !== undefined) shared.set(si, cell)
      if (cell.value !== undefined || cell.formula) cells.set(addressOf(row, column), cell)
    }
    return true
  })
  const merged = findAll(rest, 'mergeCell').flatMap(({ attributes }) => areaOf(attributes.ref ?? '') ?? [])
  return { cells, hiddenRows, merged }
}

function valueOf(cell: XmlNode, strings: string[]): CellValue | undefined {
  const type = cell.attributes.t
  if (type === 'inlineStr') return stringOf(cell)
  const stored = child(cell, 'v')?.text
  if (type === 'str') return stored && unescaped(stored)
  if (!stored) return undefined
  if (type === 's') return strings[Number(stored)]
  if (type === 'b') return isOn(stored)
  if (type === 'd') return serialOf(stored) ?? stored
  return type === 'e' ? { error: stored } : Number(stored)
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
