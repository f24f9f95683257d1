import { strToU8, zipSync } from 'fflate'
import { addressOf, WHOLE_SHEET } from './addresses.ts'
import type { WriteArgs } from './arguments.ts'
import { cellXml, formulaRemarks, inputOf } from './cells.ts'
import { refused } from './formats.ts'
import { calculate } from './formulas.ts'
import type { Written } from './jobs.ts'
import { COLORS, FONTS, isChinese, widthOf } from './looks.ts'
import { shownCell } from './read-xlsx.ts'
import type { Cell, Sheet } from './workbook.ts'
import { tag } from './xml.ts'

const SCHEMAS = 'http://schemas.openxmlformats.org'
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`
const xmlns = `${SCHEMAS}/spreadsheetml/2006/main`
const WIDTHS = { least: 10, most: 60 }

interface Style {
  format: string
  role: 'header' | 'number' | 'text'
}

export function writeXlsx(given: NonNullable<WriteArgs['sheets']>): Written {
  requireNames(given.map(({ name }) => name))
  const styles: Style[] = [{ format: 'General', role: 'number' }]
  function styleOf(format: string, role: Style['role']): number {
    const index = styles.findIndex((style) => style.format === format && style.role === role)
    return index < 0 ? styles.push({ format, role }) - 1 : index
  }
  const sheets = given.map(({ name, rows }): Sheet => {
    const hasHeader = rows.length > 1 && rows[0]!.every((cell) => typeof cell === 'string' || cell === null)
    const cells = rows.flatMap((contents, index) => {
      if (contents.length > WHOLE_SHEET.right) throw refused(`a row of ${name} has over ${WHOLE_SHEET.right} cells.`)
      return contents.map((content, before): [string, Cell] => {
        const [row, column] = [index + 1, before + 1]
        const { value, formula, format, dateFormat } = inputOf(content, `${name}!${addressOf(row, column)}`)
        const role = hasHeader && row === 1 ? 'header' : typeof value === 'string' ? 'text' : 'number'
        // In a cell formatted as text, `=1+1` stays text even after someone edits it.
        const plain = typeof value === 'string' && /^[=+\-@\d]/.test(value) ? '@' : 'General'
        return [
          addressOf(row, column),
          { row, column, value, formula, style: styleOf(format ?? dateFormat ?? plain, role) },
        ]
      })
    })
    return { name, cells: new Map(cells) }
  })
  for (const [cell, value] of calculate(sheets)) cell.value = value

  const font = isChinese(JSON.stringify(given)) ? FONTS.eastAsian : FONTS.latin
  const parts = [
    ...sheets.map((sheet, index) => ({
      kind: 'worksheet',
      path: `worksheets/sheet${index + 1}.xml`,
      xml: sheetXml(sheet, styles),
    })),
    { kind: 'styles', path: 'styles.xml', xml: stylesXml(styles, font) },
  ]
  const names = sheets.map(({ name }, index) => tag('sheet', { name, sheetId: index + 1, 'r:id': `rId${index + 1}` }))
  const override = (path: string, kind: string): string =>
    tag('Override', {
      PartName: `/xl/${path}`,
      ContentType: `application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml`,
    })
  const types = [
    tag('Default', { Extension: 'rels', ContentType: 'application/vnd.openxmlformats-package.relationships+xml' }),
    tag('Default', { Extension: 'xml', ContentType: 'application/xml' }),
    override('workbook.xml', 'sheet.main'),
    ...parts.map(({ path, kind }) => override(path, kind)),
  ]
  const files = Object.entries({
    '[Content_Types].xml': tag('Types', { xmlns: `${SCHEMAS}/package/2006/content-types` }, types.join('')),
    '_rels/.rels': relationsXml([{ kind: 'officeDocument', path: 'xl/workbook.xml' }]),
    'xl/workbook.xml': tag(
      'workbook',
      { xmlns, 'xmlns:r': RELATIONS },
      `<bookViews><workbookView/></bookViews>${tag('sheets', {}, names.join(''))}<calcPr fullCalcOnLoad="1"/>`,
    ),
    'xl/_rels/workbook.xml.rels': relationsXml(parts),
    ...Object.fromEntries(parts.map(({ path, xml }) => [`xl/${path}`, xml])),
  }).map(([path, xml]) => [path, strToU8(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${xml}`)])
  return { bytes: zipSync(Object.fromEntries(files)), remarks: formulaRemarks(sheets, () => true) }
}

function requireNames(names: string[]): void {
  const lower = names.map((name) => name.toLowerCase())
  const bad = names.find(
    (name, index) => !/^(?!')[^\\/?*[\]:]{1,31}(?<!')$/.test(name) || lower.indexOf(lower[index]!) < index,
  )
  if (bad !== undefined)
    throw refused(
      `"${bad}" cannot name a sheet. Give each its own name of 1 to 31 characters, without \\ / ? * [ ] or :.`,
    )
}

function relationsXml(parts: { kind: string; path: string }[]): string {
  const each = parts.map(({ kind, path }, index) =>
    tag('Relationship', { Id: `rId${index + 1}`, Type: `${RELATIONS}/${kind}`, Target: path }),
  )
  return tag('Relationships', { xmlns: `${SCHEMAS}/package/2006/relationships` }, each.join(''))
}

function sheetXml({ cells }: Sheet, styles: Style[]): string {
  const book = { formats: styles.map(({ format }) => format), dateOffset: 0 }
  const widths: number[] = []
  const rows = new Map<number, string>()
  for (const cell of cells.values()) {
    const width = Math.min(widthOf(shownCell(cell, book).text) + 3, WIDTHS.most)
    widths[cell.column - 1] = Math.max(widths[cell.column - 1] ?? WIDTHS.least, width)
    rows.set(cell.row, (rows.get(cell.row) ?? '') + cellXml(cell))
  }
  const hasHeader = styles[cells.get('A1')?.style ?? 0]!.role === 'header'
  const pane = hasHeader ? '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>' : ''
  const columns = widths.map((width, index) => tag('col', { min: index + 1, max: index + 1, width, customWidth: 1 }))
  const content = [
    '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>',
    tag('sheetViews', {}, tag('sheetView', { workbookViewId: 0 }, pane)),
    columns.length > 0 ? tag('cols', {}, columns.join('')) : '',
    tag('sheetData', {}, [...rows].map(([r, xml]) => tag('row', { r }, xml)).join('')),
    '<pageSetup paperSize="9" fitToHeight="0"/>',
  ]
  return tag('worksheet', { xmlns }, content.join(''))
}

function stylesXml(styles: Style[], font: string): string {
  const list = (name: string, items: string[]): string =>
    items.length > 0 ? tag(name, { count: items.length }, items.join('')) : ''
  const own = [...new Set(styles.map(({ format }) => format))].filter((format) => format !== 'General')
  const idOf = (format: string): number => (format === 'General' ? 0 : 164 + own.indexOf(format))
  const face = `<sz val="11"/><name val="${font}"/>`
  const formats = styles.map(({ format, role }) => {
    const look = role === 'header' ? { fontId: 1, fillId: 2 } : { fontId: 0, fillId: 0 }
    const alignment = tag('alignment', {
      horizontal: role === 'header' ? 'center' : undefined,
      vertical: 'center',
      wrapText: role === 'number' ? undefined : 1,
    })
    return tag(
      'xf',
      {
        numFmtId: idOf(format),
        ...look,
        borderId: 0,
        xfId: 0,
        applyNumberFormat: 1,
        applyFont: 1,
        applyFill: 1,
        applyAlignment: 1,
      },
      alignment,
    )
  })
  const content = [
    list(
      'numFmts',
      own.map((format) => tag('numFmt', { numFmtId: idOf(format), formatCode: format })),
    ),
    list('fonts', [`<font>${face}</font>`, `<font><b/>${face}</font>`]),
    list(
      'fills',
      ['none', 'gray125', 'solid'].map((patternType) =>
        tag(
          'fill',
          {},
          tag('patternFill', { patternType }, patternType === 'solid' ? `<fgColor rgb="FF${COLORS.shade}"/>` : ''),
        ),
      ),
    ),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', formats),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ]
  return tag('styleSheet', { xmlns }, content.join(''))
}
