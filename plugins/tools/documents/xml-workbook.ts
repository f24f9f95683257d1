// A workbook in Excel 2003's XML.
import { Parser } from 'htmlparser2'
import { type Area, columnName, WHOLE_SHEET } from './addresses.ts'
import { damaged } from './formats.ts'
import { marked, type Run, TagLooks } from './marks.ts'
import { builtInFormat } from './number-formats.ts'
import { type Cell, serialOf, sheetOf, type StoredSheet, type Workbook } from './workbook.ts'

// oxfmt-ignore
const NAMED_FORMATS: Record<string, number> = {
  'General Number': 0, Fixed: 2, Standard: 4, Currency: 4, 'Euro Currency': 4, Percent: 10, Scientific: 11, 'Short Date': 14,
  'Medium Date': 14, 'Long Date': 14, 'Medium Time': 18, 'Short Time': 20, 'Long Time': 21, 'General Date': 22,
}

/** Exporters write this by hand, often with a bare `&`, so it is parsed leniently. */
export function openSpreadsheetXml(xml: string): Workbook {
  const sheets: StoredSheet[] = []
  const formats = ['General', 'yyyy-mm-dd', 'yyyy-mm-dd hh:mm:ss']
  const styles = new Map<string | undefined, number>()
  const struck = new Set<number>()
  const looks = new TagLooks()
  const blank = (
    name = '',
  ): { name: string; cells: Cell[]; merged: Area[]; hiddenRows: Set<number>; hidden: boolean } => ({
    name,
    cells: [],
    merged: [],
    hiddenRows: new Set(),
    hidden: false,
  })
  const local = (name: string): string => name.slice(name.indexOf(':') + 1)
  let [sheet, nextRow, row, column, type, inComment] = [blank(), 1, 0, 0, '', false]
  let runs: Run[] = []
  let isComplete = false

  function endData(cell: Cell): void {
    const text = runs.map((run) => run.text).join('')
    const number =
      type === 'DateTime'
        ? serialOf(text.replace(/^1899-12-31/, '1900-01-01'))
        : type === 'Number' && text.trim()
          ? Number(text)
          : undefined
    if (number === undefined || Number.isNaN(number)) {
      if (type === 'Boolean') cell.value = text === '1'
      else cell.value = marked(runs) || undefined
      return
    }
    // A time of day is stored on the day before the first.
    cell.value = text.startsWith('1899-12-31') ? number - 1 : number
    if (type === 'DateTime' && formats[cell.style] === 'General') cell.style = Number.isInteger(number) ? 1 : 2
  }

  const handlers: ConstructorParameters<typeof Parser>[0] = {
    onopentag(tag, given) {
      const name = local(tag)
      const attributes: Record<string, string | undefined> = Object.fromEntries(
        Object.entries(given).map(([key, value]) => [local(key), value]),
      )
      const { Index, Format = '', MergeAcross = 0, MergeDown = 0 } = attributes
      looks.enter(name.toLowerCase())
      if (name === 'Style') styles.set(attributes.ID, formats.push('General') - 1)
      else if (name === 'NumberFormat' && Format)
        formats[formats.length - 1] = Object.hasOwn(NAMED_FORMATS, Format)
          ? builtInFormat(NAMED_FORMATS[Format]!)
          : Format
      else if (name === 'Font' && attributes.StrikeThrough === '1') struck.add(formats.length - 1)
      else if (name === 'Worksheet') [sheet, nextRow] = [blank(attributes.Name ?? `Sheet${sheets.length + 1}`), 1]
      else if (name === 'Comment') inComment = true
      else if (name === 'Data' || name === 'Visible') [runs, type] = [[], attributes.Type ?? '']
      else if (name === 'Row') {
        ;[row, column] = [Number(Index) || nextRow, 0]
        nextRow = row + 1 + (Number(attributes.Span) || 0)
        if (attributes.Hidden === '1') sheet.hiddenRows.add(row)
      } else if (name === 'Cell') {
        const left = Math.min(Number(Index) || column + 1, WHOLE_SHEET.right)
        column = left + (Number(MergeAcross) || 0)
        const bottom = row + (Number(MergeDown) || 0)
        if (column > left || bottom > row) sheet.merged.push({ top: row, left, bottom, right: column })
        const formula = attributes.Formula && inA1(attributes.Formula.replace(/^(of:)?=/, ''), row, left)
        sheet.cells.push({ row, column: left, style: styles.get(attributes.StyleID) ?? 0, formula })
      }
    },
    ontext: (text) => void runs.push(looks.run(text)),
    onclosetag(tag, isImplied) {
      const name = local(tag)
      looks.leave()
      if (name === 'Comment') inComment = false
      else if (name === 'Data' && !inComment && sheet.cells.length > 0) endData(sheet.cells.at(-1)!)
      else if (name === 'Visible') sheet.hidden = runs.some(({ text }) => text.includes('Hidden'))
      else if (name === 'Worksheet') sheets.push(sheetOf(sheet.name, sheet.cells, sheet))
      else if (name === 'Workbook') isComplete = !isImplied
    },
  }
  new Parser(handlers, { xmlMode: true }).end(xml)
  if (!isComplete) throw damaged('its end is missing')
  if (sheets.length === 0) throw damaged('it has no sheets')
  return { sheets, formats, struck, dateOffset: 0 }
}

/** From `R[-1]C2`, which counts from the cell or from the sheet's corner. */
function inA1(formula: string, row: number, column: number): string {
  const reference = /"[^"]*"|'[^']*'|(?<![\w.])R(?:\[(-?\d+)\]|(\d+))?C(?:\[(-?\d+)\]|(\d+))?(?![\w(])/g
  return formula.replaceAll(reference, (whole, down = 0, fixedRow?: string, across = 0, fixedColumn?: string) => {
    if (!whole.startsWith('R')) return whole
    const letters = fixedColumn ? `$${columnName(Number(fixedColumn))}` : columnName(column + Number(across))
    return letters + (fixedRow ? `$${fixedRow}` : row + Number(down))
  })
}
