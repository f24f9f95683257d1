import { type Area, areaOf, WHOLE_SHEET } from './addresses.ts'
import { damaged } from './formats.ts'
import { builtInFormat, DAYS_FROM_1900_TO_1904 } from './number-formats.ts'
import type { OfficePackage } from './office-package.ts'
import { type Cell, including, type Layout, type StoredSheet, type Workbook } from './workbook.ts'
import { namesOf } from './xlsx-names.ts'
import { columnsOf, decoded, HAS_FORMULA, parseRow, segmentsOf } from './xlsx-rows.ts'
import { lookOf, SharedStrings } from './xlsx-strings.ts'
import { child, findAll, isOn, parseXml, prefixed, type XmlNode } from './xml.ts'

export interface XlsxSheet extends StoredSheet {
  path: string
  /** `frame` is the sheet without its rows. */
  layout(): Layout & { frame: XmlNode }
  hasRow(row: number): boolean
}

export function openXlsx(file: OfficePackage): Workbook<XlsxSheet> {
  const book = file.xml(file.main)
  // Some producers do not list these parts, and only put them in their usual place.
  const partOf = (kind: string): string | undefined =>
    file.related(file.main, kind)[0] ?? [`xl/${kind}.xml`].find((path) => file.has(path))
  const strings = new SharedStrings(() => file.pieces(partOf('sharedStrings') ?? 'xl/sharedStrings.xml'))
  const sheets = findAll(book, 'sheet')
    // A module of macros is listed as a sheet without a part.
    .filter((sheet) => prefixed(sheet, 'id') !== '')
    .map((sheet) => {
      const { name = '', state = 'visible' } = sheet.attributes
      return { name, hidden: /hidden/i.test(state), ...streamed(file, file.target(file.main, sheet), strings) }
    })
  if (sheets.length === 0) throw damaged('it has no sheets')
  const stylesPath = partOf('styles')
  return {
    sheets,
    ...stylesOf(stylesPath ? file.xml(stylesPath) : undefined),
    dateOffset: isOn(child(book, 'workbookPr')?.attributes.date1904) ? DAYS_FROM_1900_TO_1904 : 0,
    spelledOut: namesOf(file, book, sheets),
  }
}

function stylesOf(styles: XmlNode | undefined): Pick<Workbook, 'formats' | 'struck'> {
  const own = new Map(
    findAll(child(styles, 'numFmts'), 'numFmt').map(({ attributes }) => [
      Number(attributes.numFmtId),
      attributes.formatCode,
    ]),
  )
  const fonts = findAll(child(styles, 'fonts'), 'font')
  const all = findAll(child(styles, 'cellXfs'), 'xf').map(({ attributes }) => attributes)
  return {
    formats: all.map(({ numFmtId = 0 }) => own.get(Number(numFmtId)) ?? builtInFormat(Number(numFmtId))),
    struck: new Set(all.flatMap(({ fontId = 0 }, index) => (lookOf(fonts[Number(fontId)]).struck ? [index] : []))),
  }
}

function streamed(file: OfficePackage, path: string, strings: SharedStrings): Omit<XlsxSheet, 'name' | 'hidden'> {
  let known: ReturnType<XlsxSheet['layout']> | undefined
  const present = new Uint8Array(WHOLE_SHEET.bottom + 1)

  const scan: XlsxSheet['scan'] = (wants, visit) => {
    const origins = new Map<string, Cell>()
    let frame = ''
    let extent: Area | undefined
    for (const segment of segmentsOf(file.pieces(path))) {
      const { kind, xml, row } = segment
      if (kind !== 'row') {
        if (known && kind === 'tail') return
        frame += xml
        continue
      }
      if (!known) {
        present[row] = 1
        for (const column of columnsOf(xml) ?? []) extent = including(extent, row, column)
      }
      const picked = wants(row)
      if (picked && (picked !== 'formulas' || HAS_FORMULA.test(xml))) visit(parseRow(segment, strings, origins, picked))
      else if (xml.includes('ref=')) parseRow(segment, strings, origins, 'formulas')
    }
    const root = parseXml(decoded(frame))
    const merged = findAll(root, 'mergeCell').flatMap(({ attributes }) => areaOf(attributes.ref ?? '') ?? [])
    known = { extent, merged, frame: root }
  }

  function layout(): ReturnType<XlsxSheet['layout']> {
    if (!known)
      scan(
        () => false,
        () => {},
      )
    return known!
  }

  return { path, scan, layout, hasRow: (row) => layout() && present[row] === 1 }
}
