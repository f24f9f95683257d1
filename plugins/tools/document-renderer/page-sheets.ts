// Cuts sheets into pages that look as they do on the screen, with the letters of columns and the numbers of rows.
import { math } from '@silurus/ooxml/math'
import { type Worksheet, XlsxSheetViewer, XlsxWorkbook } from '@silurus/ooxml/xlsx'
import { OFFICE_OPTIONS } from '#sdk/shared/office-options'
import type { Layout, Page } from './page-steps.ts'

const ROOM = { width: 1500, height: 1100 }
const MAX_SIDE = 3000
/** Drawn after the last row and column, to fill the page. */
const SPARE = 50
const MIN_SIZE = { width: 960, height: 540 }
const UNITS_PER_PIXEL = 9525
const MAX_PAGES = 60
/** A lone cell far from the rest is not worth the empty pages on the way. */
const MAX_EXTENT = { rows: 5000, columns: 500 }

/** Of rows or columns, from 1. */
type Span = [first: number, last: number]
/** Where a row or a column starts, in pixels. */
type Ruler = (index: number) => number
type Band = { span: Span; pixels: number }

/** Bands that fit the room. One ends before a drawing that it would cut through, or grows to hold one that starts it. */
function bandsOf(last: number, startOf: Ruler, room: number, drawings: Span[]): Band[] {
  const bands: Band[] = []
  for (let first = 1; first <= last;) {
    let end = first
    while (end < last && startOf(end + 2) - startOf(first) <= room) end++
    const held = Math.min(last, Math.max(end, ...drawings.flatMap(([from, to]) => (from === first ? to : []))))
    if (startOf(held + 1) - startOf(first) <= MAX_SIDE) end = held
    const cut = drawings.filter(([from, to]) => from > first && from <= end && to > end)
    end = Math.min(end, ...cut.map(([from]) => from - 1))
    bands.push({ span: [first, end], pixels: startOf(end + 1) - startOf(first) })
    first = end + 1
  }
  return bands.filter(({ pixels }) => pixels > 0)
}

/** An anchor counts from 0, and its offset may reach over many cells. */
function indexAt(startOf: Ruler, anchor: number, offset: number): number {
  let index = anchor + 1
  const pixel = startOf(index) + offset / UNITS_PER_PIXEL
  while (index < MAX_EXTENT.rows && startOf(index + 1) < pixel) index++
  return index
}

/** The rows and columns of each cell with a value, each merge and each drawing. */
function contentOf(
  sheet: Worksheet,
  left: Ruler,
  top: Ruler,
): Record<'cells' | 'drawings', { rows: Span; columns: Span }[]> {
  const filled = sheet.rows.flatMap(({ cells }) => cells.filter(({ value }) => value.type !== 'empty'))
  return {
    cells: [
      ...filled.map(({ row, col }) => ({ rows: [row, row] as Span, columns: [col, col] as Span })),
      ...sheet.mergeCells.map(({ top, bottom, left, right }) => ({
        rows: [top, bottom] as Span,
        columns: [left, right] as Span,
      })),
    ],
    drawings: [...sheet.charts, ...sheet.images, ...(sheet.shapeGroups ?? [])].map((each) => ({
      rows: [indexAt(top, each.fromRow, each.fromRowOff), indexAt(top, each.toRow, each.toRowOff)],
      columns: [indexAt(left, each.fromCol, each.fromColOff), indexAt(left, each.toCol, each.toColOff)],
    })),
  }
}

const overlap = (a: Span, b: Span): boolean => a[0] <= b[1] && b[0] <= a[1]

function chartPage(workbook: XlsxWorkbook, index: number, { charts: [chart] }: Worksheet): Page {
  const side = (units: number, least: number): number =>
    4 * Math.ceil(Math.min(MAX_SIDE, Math.max(least, units / UNITS_PER_PIXEL + 4)) / 4)
  const size = {
    width: side(chart?.toColOff ?? 0, MIN_SIZE.width),
    height: side(chart?.toRowOff ?? 0, MIN_SIZE.height),
  }
  const range = { row: 1, col: 1, rows: SPARE, cols: SPARE }
  return { ...size, draw: (canvas, dpr) => workbook.renderViewport(canvas, index, range, { ...size, dpr }) }
}

async function pagesOf(
  workbook: XlsxWorkbook,
  index: number,
  viewer: Omit<XlsxSheetViewer, 'load'>,
): Promise<{ pages: Page[]; isCut: boolean }> {
  const sheet = await workbook.getWorksheet(index)
  if (sheet.isChartSheet) return { pages: [chartPage(workbook, index, sheet)], isCut: false }
  await viewer.goToSheet(index)
  const corner = viewer.getCellViewportRect({ row: 1, col: 1 })!
  const left = (col: number): number => viewer.getCellViewportRect({ row: 1, col })!.x
  const top = (row: number): number => viewer.getCellViewportRect({ row, col: 1 })!.y
  const { cells, drawings } = contentOf(sheet, left, top)
  const content = [...cells, ...drawings]
  const lastOf = (axis: 'rows' | 'columns'): number => content.reduce((last, each) => Math.max(last, each[axis][1]), 1)
  const across = bandsOf(
    Math.min(lastOf('columns') + 1, MAX_EXTENT.columns),
    left,
    ROOM.width,
    drawings.map(({ columns }) => columns),
  )
  const down = bandsOf(
    Math.min(lastOf('rows') + 1, MAX_EXTENT.rows),
    top,
    ROOM.height,
    drawings.map(({ rows }) => rows),
  )
  const side = (bands: Band[], heading: number, least: number): number =>
    4 * Math.ceil(Math.max(least, heading + Math.min(MAX_SIDE, Math.max(...bands.map(({ pixels }) => pixels)))) / 4)
  const size = { width: side(across, corner.x, MIN_SIZE.width), height: side(down, corner.y, MIN_SIZE.height) }

  const pages = down.flatMap(({ span: rows }) =>
    across
      .filter(({ span }) => content.some((each) => overlap(each.rows, rows) && overlap(each.columns, span)))
      .map(({ span: columns }): Page => {
        const count = (span: Span, bands: Band[]): number =>
          span[1] - span[0] + 1 + (span === bands.at(-1)!.span ? SPARE : 0)
        const range = { row: rows[0], col: columns[0], rows: count(rows, down), cols: count(columns, across) }
        return { ...size, draw: (canvas, dpr) => workbook.renderViewport(canvas, index, range, { ...size, dpr }) }
      }),
  )
  const isCut = pages.length > MAX_PAGES || lastOf('rows') > MAX_EXTENT.rows || lastOf('columns') > MAX_EXTENT.columns
  return { pages: pages.slice(0, MAX_PAGES), isCut }
}

export async function layOutXlsx(url: string): Promise<Layout> {
  const workbook = await XlsxWorkbook.load(url, { ...OFFICE_OPTIONS, math })
  // Only a viewer tells where a cell lies, once rows have grown to fit their text.
  const canvas = document.body.appendChild(Object.assign(document.createElement('canvas'), MIN_SIZE))
  const viewer = XlsxSheetViewer.fromWorkbook(canvas, workbook)
  const layout = { pages: [] as Page[], sheets: [] as NonNullable<Layout['sheets']> }
  const gaps: string[] = []
  for (const [index, name] of workbook.sheetNames.entries()) {
    if (workbook.isHidden(index)) continue
    const { pages, isCut } = await pagesOf(workbook, index, viewer)
    if (pages.length > 0) layout.sheets.push({ name, firstPage: layout.pages.length + 1 })
    if (isCut) gaps.push(`Only the start of the sheet ${name} is drawn.`)
    layout.pages.push(...pages)
  }
  viewer.destroy()
  const failures = workbook.partFailures.map(({ message }) => `A part is not drawn as the file has it: ${message}`)
  if (layout.pages.length === 0 && workbook.partFailures[0]) throw new Error(workbook.partFailures[0].message)
  return { ...layout, gaps: () => [...gaps, ...failures] }
}
