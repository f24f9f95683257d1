// A sheet's XML is cut into rows without being parsed, so that rows that nobody wants cost next to nothing. It is held
// a byte to a character until `decoded`.
import { decodeXML } from 'entities'
import { areaOf, columnNumber, shifted } from './addresses.ts'
import { damaged } from './formats.ts'
import { type Cell, type CellValue, type Picked, type Row, serialOf } from './workbook.ts'
import { type SharedStrings, stringOf, unescaped } from './xlsx-strings.ts'
import { child, isOn, parseXml } from './xml.ts'

const DATA_START = /<((?:[\w.-]+:)?sheetData)\b[^>]*?(\/?)>/
const NEXT_TAG = /(?:\s|<!--[^]*?-->)*<(\/?(?:[\w.-]+:)?)(\w+)([^>]*)>/y
const CELL = /<((?:[\w.-]+:)?c)(\s[^>]*?)?(?:\/>|>([^]*?)<\/\1\s*>)/g
/** What nearly all cells hold. Any other goes to the XML parser. */
const PLAIN_CONTENT = /^(?:<f(\s[^>]*?)?(?:\/>|>([^<]*)<\/f>))?(?:<v>([^<]*)<\/v>|<v ?\/>)?$/
const ATTRIBUTE = /([\w:]+)\s*=\s*["']([^"']*)/g
const ROW_NUMBER = /\sr\s*=\s*["'][A-Z]*(\d+)/
const CONTENT = /<(?:[\w.-]+:)?(?:v(?:\s[^>]*)?>[^<]|is[\s>]|f[\s>/])/

export const HAS_FORMULA = /<(?:[\w.-]+:)?f[\s>/]/

export interface Segment {
  /** The head ends with the tag that opens the rows, and the tail, in any number of segments, starts with its end. */
  kind: 'head' | 'row' | 'tail'
  xml: string
  row: number
}

export function decoded(xml: string): string {
  return /[\x80-\xFF]/.test(xml) ? Buffer.from(xml, 'latin1').toString() : xml
}

export function* segmentsOf(pieces: Iterable<Buffer>): Iterable<Segment> {
  let kind: Segment['kind'] = 'head'
  let [rest, row] = ['', 0]
  for (const piece of pieces) {
    rest += piece.toString('latin1')
    const start: RegExpExecArray | null = kind === 'head' ? DATA_START.exec(rest) : null
    if (start) {
      yield { kind, xml: rest.slice(0, start.index) + start[0].replace(/\/>$/, '>'), row }
      rest = (start[2] ? `</${start[1]}>` : '') + rest.slice(start.index + start[0].length)
      kind = 'row'
    }
    let at = 0
    while (kind === 'row') {
      NEXT_TAG.lastIndex = at
      const [opening, prefix, name, attributes = ''] = NEXT_TAG.exec(rest) ?? []
      if (!opening) break
      if (name === 'sheetData') kind = 'tail'
      else if (name === 'row') {
        const last = attributes.endsWith('/') ? at + opening.length - 1 : rest.indexOf(`</${prefix}row`, at)
        const end = last < 0 ? 0 : rest.indexOf('>', last) + 1
        if (end === 0) break
        const xml = rest.slice(at, end)
        row = Number(ROW_NUMBER.exec(xml)?.[1] ?? row + 1)
        yield { kind, xml, row }
        at = end
      } else throw damaged(`a sheet has <${name}> among its rows`)
    }
    rest = rest.slice(at)
    if (kind !== 'tail') continue
    yield { kind, xml: rest, row }
    rest = ''
  }
  if (kind === 'row') throw damaged('a sheet ends among its rows')
  if (kind === 'head') yield { kind, xml: rest, row }
}

/** The first and last column that are not empty. Where the cells at both ends say so, the others are not looked at. */
export function columnsOf(xml: string): [number, number] | undefined {
  const columnAt = (start: number): number => {
    const cell = start < 0 ? '' : xml.slice(start, xml.indexOf('>', start) + 5)
    return columnNumber(/^<c r="([A-Z]+)[^>]*[^/]><(?:v>[^<]|is>|f[ >])/.exec(cell)?.[1] ?? '')
  }
  const [first, last] = [columnAt(xml.indexOf('<c ')), columnAt(xml.lastIndexOf('<c '))]
  if (first > 0 && last >= first) return [first, last]
  if (!CONTENT.test(xml)) return undefined
  let [column, left, right] = [0, Infinity, 0]
  for (const [, , attributes = '', content = ''] of xml.matchAll(CELL)) {
    column = columnNumber(/\sr\s*=\s*["']([A-Z]+)/i.exec(attributes)?.[1] ?? '') || column + 1
    if (CONTENT.test(content)) [left, right] = [Math.min(left, column), Math.max(right, column)]
  }
  return right > 0 ? [left, right] : undefined
}

function attributesOf(source = ''): Record<string, string | undefined> {
  const attributes: Record<string, string> = {}
  ATTRIBUTE.lastIndex = 0
  for (let match; (match = ATTRIBUTE.exec(source));) attributes[match[1]!] = match[2]!
  return attributes
}

/** `origins` gathers the cells whose formulas later ones share. */
export function parseRow(
  { xml, row }: Segment,
  strings: SharedStrings,
  origins: Map<string, Cell>,
  picked: Picked,
): Row {
  const source = decoded(xml)
  const { hidden, s: style } = attributesOf(source.slice(0, source.indexOf('>')))
  const cells: Cell[] = []
  let column = 0
  CELL.lastIndex = 0
  for (let match; (match = CELL.exec(source));) {
    const [whole, , attributes = '', content = ''] = match
    column = columnNumber(/\sr\s*=\s*["']([A-Z]+)/i.exec(attributes)?.[1] ?? '') || column + 1
    if (picked === 'formulas' ? !HAS_FORMULA.test(content) : !picked(column) && !content.includes('ref=')) continue
    const { s = 0, t: type } = attributesOf(attributes)
    const plain = PLAIN_CONTENT.exec(content)
    const node = plain ? undefined : parseXml(whole)
    const inline = child(node, 'is')
    const stored = plain ? plain[3] && decodeXML(plain[3]) : child(node, 'v')?.text
    const cell: Cell = { row, column, style: Number(s) }
    if (inline) Object.assign(cell, stringOf(inline))
    else if (type === 's' && stored) Object.assign(cell, strings.at(Number(stored)))
    else cell.value = valueOf(type, stored)
    const text = plain ? decodeXML(plain[2] ?? '') : child(node, 'f')?.text
    const { si, t: kind, ref = '' } = (plain ? attributesOf(plain[1]) : child(node, 'f')?.attributes) ?? {}
    const origin = si === undefined ? undefined : origins.get(si)
    cell.formula = text || (origin && shifted(origin.formula!, row - origin.row, column - origin.column))
    if (text && si !== undefined) origins.set(si, Object.assign(cell, { sharedAs: si }))
    if (kind === 'array' && ref.includes(':')) cell.array = areaOf(ref)
    cells.push(cell)
  }
  return { number: row, hidden: isOn(hidden), style: style === undefined ? undefined : Number(style), cells }
}

function valueOf(type: string | undefined, stored: string | undefined): CellValue | undefined {
  if (type === 'str' || type === 'inlineStr') return stored && unescaped(stored)
  if (!stored?.trim()) return undefined
  if (type === 'b') return isOn(stored.trim())
  if (type === 'd') return serialOf(stored) ?? stored
  if (type === 'e') return { error: stored }
  return Number.isNaN(Number(stored)) ? stored : Number(stored)
}
