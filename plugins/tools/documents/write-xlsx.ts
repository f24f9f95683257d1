import { addressOf, columnName, WHOLE_SHEET } from './addresses.ts'
import type { SheetArgs, ThemeName } from './arguments.ts'
import { cellXml, formulaRemarks, inputOf } from './cells.ts'
import { refused } from './formats.ts'
import { calculate } from './formulas.ts'
import type { Written } from './jobs.ts'
import { addTheme, FONTS, isChinese, paletteOf, widthOf } from './looks.ts'
import { shownCell } from './read-workbook.ts'
import type { Cell, Sheet } from './workbook.ts'
import { addChart, type ChartLook } from './write-chart.ts'
import type { Chart } from './write-chart-data.ts'
import { inksOf } from './write-drawing.ts'
import { Draft, NAMESPACES, officeType, xmlns } from './write-package.ts'
import { pictureStore } from './write-picture.ts'
import { addSheetDrawing } from './write-xlsx-drawing.ts'
import { tag } from './xml.ts'

const WIDTHS = { least: 10, most: 60 }

interface Style {
  format: string
  role: 'header' | 'numbersHeader' | 'number' | 'text'
}

export function writeXlsx(
  given: SheetArgs[],
  { theme = 'blue', pictures = new Map() }: { theme?: ThemeName; pictures?: Map<string, Uint8Array> } = {},
): Written {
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
        const header = typeof (rows[1]?.[before] ?? '') === 'string' ? 'header' : 'numbersHeader'
        const role = hasHeader && row === 1 ? header : typeof value === 'string' ? 'text' : 'number'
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

  const draft = new Draft('xlsx')
  const palette = paletteOf(draft.xml(addTheme(draft, draft.main, theme)))
  const pictureOf = pictureStore(draft, pictures)
  const book = { formats: styles.map(({ format }) => format), dateOffset: 0 }
  const names = sheets.map((sheet, index) => {
    const path = draft.add('xl/worksheets/sheet#.xml', officeType('spreadsheetml.worksheet'), '')
    const widths: number[] = []
    for (const cell of sheet.cells.values()) {
      const width = Math.min(widthOf(shownCell(cell, book).text) + 4, WIDTHS.most)
      widths[cell.column - 1] = Math.max(widths[cell.column - 1] ?? WIDTHS.least, width)
    }
    const drawing = addSheetDrawing(draft, given[index]!, { sheets, book, widths, inks: inksOf(palette), pictureOf })
    draft.replace(path, sheetXml(sheet, styles, widths, drawing && draft.link(path, 'drawing', drawing)))
    return tag('sheet', { name: sheet.name, sheetId: index + 1, 'r:id': draft.link(draft.main, 'worksheet', path) })
  })
  const font = isChinese(JSON.stringify(given)) ? FONTS.eastAsian : FONTS.latin
  const stylesPart = draft.add('xl/styles.xml', officeType('spreadsheetml.styles'), stylesXml(styles, font))
  draft.link(draft.main, 'styles', stylesPart)
  const content = `<bookViews><workbookView/></bookViews>${tag('sheets', {}, names.join(''))}<calcPr fullCalcOnLoad="1"/>`
  draft.replace(draft.main, tag('workbook', { xmlns: NAMESPACES.x, ...xmlns('r') }, content))
  return { bytes: draft.toBytes(), remarks: formulaRemarks(sheets, () => true) }
}

/** A chart in a document or on a slide, with the workbook in which its data is edited. It answers the part's path. */
export function addChartWithData(draft: Draft, chart: Chart, look: ChartLook): string {
  const { heading, categories, series, format } = chart
  const rows = [
    [heading, ...series.map(({ name }) => name)],
    ...categories.map((category, row) => [
      category,
      ...series.map(({ values }) => ({ value: values[row] ?? null, format })),
    ]),
  ]
  const below = (column: string): string => `Sheet1!$${column}$2:$${column}$${rows.length}`
  const cells = {
    categories: below('A'),
    series: series.map((_, index) => ({
      name: `Sheet1!$${columnName(index + 2)}$1`,
      values: below(columnName(index + 2)),
    })),
  }
  return addChart(draft, chart, cells, look, writeXlsx([{ name: 'Sheet1', rows }]).bytes)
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

function sheetXml({ cells }: Sheet, styles: Style[], widths: number[], drawingId?: string): string {
  const rows = new Map<number, string>()
  for (const cell of cells.values()) rows.set(cell.row, (rows.get(cell.row) ?? '') + cellXml(cell))
  const hasHeader = isHeader(styles[cells.get('A1')?.style ?? 0]!)
  const pane = hasHeader ? '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>' : ''
  const columns = widths.map((width, index) => tag('col', { min: index + 1, max: index + 1, width, customWidth: 1 }))
  const content = [
    '<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>',
    tag('sheetViews', {}, tag('sheetView', { workbookViewId: 0 }, pane)),
    columns.length > 0 ? tag('cols', {}, columns.join('')) : '',
    tag('sheetData', {}, [...rows].map(([r, xml]) => tag('row', { r }, xml)).join('')),
    '<pageSetup paperSize="9" fitToHeight="0"/>',
    drawingId ? tag('drawing', { 'r:id': drawingId }) : '',
  ]
  return tag('worksheet', { xmlns: NAMESPACES.x, ...xmlns('r') }, content.join(''))
}

function isHeader({ role }: Style): boolean {
  return role === 'header' || role === 'numbersHeader'
}

function stylesXml(styles: Style[], font: string): string {
  const list = (name: string, items: string[]): string =>
    items.length > 0 ? tag(name, { count: items.length }, items.join('')) : ''
  const own = [...new Set(styles.map(({ format }) => format))].filter((format) => format !== 'General')
  const idOf = (format: string): number => (format === 'General' ? 0 : 164 + own.indexOf(format))
  const face = (color: number): string => `<sz val="11"/><color theme="${color}"/><name val="${font}"/>`
  const formats = styles.map(({ format, role }) => {
    const look = isHeader({ format, role }) ? { fontId: 1, fillId: 2 } : { fontId: 0, fillId: 0 }
    const alignment = tag('alignment', {
      horizontal: role === 'numbersHeader' ? 'right' : role === 'number' ? undefined : 'left',
      indent: role === 'text' || role === 'header' ? 1 : undefined,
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
    list('fonts', [`<font>${face(1)}</font>`, `<font><b/>${face(0)}</font>`]),
    list(
      'fills',
      ['none', 'gray125', 'solid'].map((patternType) =>
        tag('fill', {}, tag('patternFill', { patternType }, patternType === 'solid' ? '<fgColor theme="4"/>' : '')),
      ),
    ),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', formats),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ]
  return tag('styleSheet', { xmlns: NAMESPACES.x }, content.join(''))
}
