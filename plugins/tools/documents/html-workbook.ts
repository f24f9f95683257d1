import { Parser } from 'htmlparser2'
import { type Area, WHOLE_SHEET } from './addresses.ts'
import { misnamed } from './formats.ts'
import { marked, type Run, TagLooks } from './marks.ts'
import { type Cell, sheetOf, type StoredSheet, type Workbook } from './workbook.ts'

const BLOCKS = /^(p|div|br|li|h[1-6]|caption|center)$/
const UNSHOWN = /^(script|style|title|xml|select|textarea)$/
const MAX_SPAN = 1000

interface HtmlCell {
  runs: Run[]
  attributes: Record<string, string>
  /** The rows of the tables in it. */
  rows: HtmlCell[][]
}

/** As Excel opens it: one sheet, with the text around the tables in rows of its own. */
export function openHtml(html: string): Workbook {
  const newCell = (attributes = {}): HtmlCell => ({ runs: [], attributes, rows: [] })
  const open = [newCell()]
  const looks = new TagLooks()
  let [unshown, hasCells] = [0, false]

  /** Text that stands beside a table becomes a row. */
  function endLine(holder: HtmlCell): void {
    if (holder.runs.some(({ text }) => text.trim())) holder.rows.push([{ ...newCell(), runs: holder.runs }])
    holder.runs = []
  }

  function endBlock(): void {
    if (open.length === 1) endLine(open[0]!)
    else open.at(-1)!.runs.push({ text: '\n' })
  }

  new Parser({
    onopentag(tag, attributes) {
      looks.enter(tag, attributes.style)
      const holder = open.at(-1)!
      if (UNSHOWN.test(tag)) unshown++
      else if (BLOCKS.test(tag)) endBlock()
      else if (tag === 'table' || tag === 'tr') {
        endLine(holder)
        if (tag === 'tr') holder.rows.push([])
      } else if (tag === 'td' || tag === 'th') {
        if (holder.rows.length === 0) holder.rows.push([])
        open.push(newCell(attributes))
        holder.rows.at(-1)!.push(open.at(-1)!)
        hasCells = true
      }
    },
    ontext(text) {
      if (unshown === 0) open.at(-1)!.runs.push(looks.run(text.replaceAll(/[ \t\r\n\u00A0]+/g, ' ')))
    },
    onclosetag(tag) {
      looks.leave()
      if (UNSHOWN.test(tag)) unshown--
      else if (BLOCKS.test(tag)) endBlock()
      else if ((tag === 'td' || tag === 'th') && open.length > 1) {
        const cell = open.pop()!
        if (cell.rows.length > 0) endLine(cell)
      }
    },
  }).end(html)
  if (!hasCells) throw misnamed('xlsx', 'a web page (HTML)', 'Copy it to a name that ends in .html and read that.')
  endLine(open[0]!)
  return { sheets: [laidOut(unnested(open[0]!.rows))], formats: [], dateOffset: 0 }
}

/** A row that holds nothing but tables is only there to place them. */
function unnested(rows: HtmlCell[][]): HtmlCell[][] {
  return rows.flatMap((row) => {
    const isFrame =
      row.some((cell) => cell.rows.length > 0) && row.every((cell) => cell.rows.length > 0 || !textOf(cell))
    return isFrame ? row.flatMap((cell) => unnested(cell.rows)) : [row]
  })
}

function textOf({ runs, rows }: HtmlCell): string {
  const own = marked(runs)
    .replaceAll(/ *\n\s*/g, '\n')
    .trim()
  return own || rows.map((row) => row.map(textOf).join(' | ')).join('\n')
}

function laidOut(rows: HtmlCell[][]): StoredSheet {
  const cells: Cell[] = []
  const merged: Area[] = []
  /** For each column, the last row that a cell from above covers. */
  const coveredTo: number[] = []
  for (const [index, line] of rows.entries()) {
    const row = index + 1
    let column = 1
    for (const cell of line) {
      while ((coveredTo[column] ?? 0) >= row) column++
      const span = (name: string, most: number): number =>
        Math.min(Math.max(Number.parseInt(cell.attributes[name] ?? '') || 1, 1), most)
      const area = {
        top: row,
        left: column,
        bottom: row + span('rowspan', WHOLE_SHEET.bottom) - 1,
        right: column + span('colspan', MAX_SPAN) - 1,
      }
      if (area.bottom > row || area.right > column) merged.push(area)
      const text = textOf(cell) || undefined
      const number = Number(cell.attributes['x:num'] || cell.attributes.sdval)
      cells.push({ row, column, style: 0, value: Number.isNaN(number) ? text : number, shown: text })
      while (column <= area.right) coveredTo[column++] = area.bottom
    }
  }
  return sheetOf('Sheet1', cells, { merged })
}
