// The charts and pictures of a sheet.
import { addressOf, type Area, areaOf, columnName, WHOLE_SHEET } from './addresses.ts'
import type { SheetArgs } from './arguments.ts'
import { refused } from './formats.ts'
import { shownCell } from './read-workbook.ts'
import type { Cell, Sheet } from './workbook.ts'
import { addChart, type ChartCells, titleOf } from './write-chart.ts'
import { type Chart, chartOf } from './write-chart-data.ts'
import { chartGraphic, extent, type Inks, type Size, transform } from './write-drawing.ts'
import { type Draft, officeType, xmlns } from './write-package.ts'
import { fitted, type Picture, pictureBody } from './write-picture.ts'
import { tag } from './xml.ts'

const CHART_SIZE = { w: 480, h: 270 }
/** Rows and columns are larger in some programs and fonts. A chart then grows with them, and covers nothing. */
const CELL_POINTS = { row: 12.75, character: 6 }
const USUAL_WIDTH = 9
/** Under more rows than these, a chart would be out of sight. */
const MAX_ROWS_ABOVE = 20

interface Surroundings {
  sheets: Sheet[]
  book: { formats: string[]; dateOffset: number }
  /** Of the sheet's columns. */
  widths: number[]
  inks: Inks
  pictureOf(path: string): Picture
}

/** It answers the part's path, if there is anything to draw. */
export function addSheetDrawing(draft: Draft, sheet: SheetArgs, around: Surroundings): string | undefined {
  const { name, rows, charts = [], pictures = [] } = sheet
  if (charts.length + pictures.length === 0) return undefined
  const path = draft.add('xl/drawings/drawing#.xml', officeType('drawing'), '')
  const isBeside = rows.length > MAX_ROWS_ABOVE
  const free = {
    top: isBeside || rows.length === 0 ? 2 : rows.length + 2,
    left: isBeside ? around.widths.length + 2 : 1,
  }
  let id = 1

  function anchored(at: unknown, size: Size, content: string, isChart = false): string {
    const area = at === undefined ? { ...free } : areaOf(String(at))
    if (!area || area.top > WHOLE_SHEET.bottom || area.left > WHOLE_SHEET.right)
      throw refused(`"at" must be a cell such as E2, and not "${String(at)}".`)
    const down = Math.ceil((size.h / CELL_POINTS.row) * (isChart ? 0.85 : 1))
    if (at === undefined) free.top += down + 1
    let right = area.left - 1
    for (let w = 0; w < size.w * 0.9; right++) w += (around.widths[right] ?? USUAL_WIDTH) * CELL_POINTS.character
    const corner = (side: string, column: number, row: number): string =>
      tag(
        side,
        {},
        `<xdr:col>${column}</xdr:col><xdr:colOff>0</xdr:colOff><xdr:row>${row}</xdr:row><xdr:rowOff>0</xdr:rowOff>`,
      )
    const end = isChart ? corner('xdr:to', right, area.top - 1 + down) : tag('xdr:ext', extent(size))
    const place = corner('xdr:from', area.left - 1, area.top - 1) + end
    return tag(isChart ? 'xdr:twoCellAnchor' : 'xdr:oneCellAnchor', {}, `${place}${content}<xdr:clientData/>`)
  }

  const frames = charts.map(({ range, at, ...options }) => {
    const { chart, cells } = boundChart(options, String(range ?? ''), name, around)
    const part = addChart(draft, chart, cells, { inks: around.inks, points: 10, isOpaque: true })
    const names = tag('xdr:cNvPr', { id: ++id, name: `Chart ${id}`, descr: titleOf(chart) })
    const content = [
      `<xdr:nvGraphicFramePr>${names}<xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>`,
      transform({ x: 0, y: 0, ...CHART_SIZE }, 'xdr:xfrm'),
      chartGraphic(draft.link(path, 'chart', part)),
    ]
    return anchored(at, CHART_SIZE, tag('xdr:graphicFrame', { macro: '' }, content.join('')), true)
  })
  const images = pictures.map(({ path: file, at, description }) => {
    const picture = around.pictureOf(file)
    const size = fitted(picture, { w: CHART_SIZE.w, h: CHART_SIZE.w })
    const names = tag('xdr:cNvPr', { id: ++id, name: `Picture ${id}`, descr: description })
    const body = pictureBody('xdr', picture, draft.link(path, 'image', picture.part), { x: 0, y: 0, ...size })
    return anchored(at, size, `<xdr:pic><xdr:nvPicPr>${names}<xdr:cNvPicPr/></xdr:nvPicPr>${body}</xdr:pic>`)
  })
  draft.replace(path, tag('xdr:wsDr', xmlns('xdr', 'a', 'r'), [...frames, ...images].join('')))
  return path
}

/** `range` is such as `A1:C5`, `A1:A5,D1:D5` or `Sales!A1:C5`, with the names in its first row and column. */
function boundChart(
  options: Record<string, unknown>,
  range: string,
  ownName: string,
  { sheets, book }: Surroundings,
): { chart: Chart; cells: ChartCells } {
  const written = /^=?(.+?)!(?=\$?[A-Z]+\$?\d)/i.exec(range)?.[1]
  const name = written?.replace(/^'(.*)'$/, (_, inner: string) => inner.replaceAll("''", "'")) ?? ownName
  const sheet = sheets.find((each) => each.name.toLowerCase() === name.toLowerCase())
  const areas = (written ? range.replaceAll(`${written}!`, '') : range).replace(/^=/, '').split(/[,，]/).map(areaOf)
  const { top = 0, bottom = 0 } = areas[0] ?? {}
  const isWhole = (area?: Area): area is Area =>
    area?.top === top &&
    area.bottom === bottom &&
    bottom > top &&
    Boolean(sheet?.cells.has(addressOf(bottom, area.left)))
  if (!sheet || !areas.every(isWhole) || areas.some(({ right }) => !sheet.cells.has(addressOf(top, right))))
    throw refused(
      `"${range}" is not a chart's range. Give filled cells such as "A1:C5" or "A1:A5,D1:D5", with names in the first row and column.`,
    )
  const [first = 1, ...columns] = areas.flatMap(({ left, right }) =>
    Array.from({ length: right - left + 1 }, (_, index) => left + index),
  )
  const cellAt = (row: number, column: number): Cell | undefined => sheet.cells.get(addressOf(row, column))
  const textAt = (row: number, column: number): string => shownCell(cellAt(row, column), book).text
  const rows = (): number[] => Array.from({ length: bottom - top }, (_, index) => top + 1 + index)
  function numberAt(row: number, column: number): number | undefined {
    const { value, formula } = cellAt(row, column) ?? {}
    if (typeof value === 'number' || (value === undefined && !formula)) return value
    throw refused(
      `${name}!${addressOf(row, column)} is in a chart, and has no number. Change it, or the chart's range.`,
    )
  }
  const chart = chartOf(options, (isScatter) => ({
    heading: textAt(top, first),
    categories: rows().map((row) => (isScatter ? (numberAt(row, first) ?? '') : textAt(row, first))),
    series: columns.map((column) => ({
      name: textAt(top, column),
      values: rows().map((row) => numberAt(row, column)),
    })),
    format: book.formats[cellAt(top + 1, columns[0] ?? first)?.style ?? 0]!,
  }))
  const at = (column: number, row: number): string => `$${columnName(column)}$${row}`
  const prefix = `'${sheet.name.replaceAll("'", "''")}'!`
  const below = (column: number): string => `${prefix}${at(column, top + 1)}:${at(column, bottom)}`
  const series = columns.map((column) => ({ name: prefix + at(column, top), values: below(column) }))
  return { chart, cells: { categories: below(first), series } }
}
