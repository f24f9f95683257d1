import type { DocumentCell, DocumentQuery, DocumentText, Passage } from '#sdk'
import { addressOf, type Area, areaOf } from './addresses.ts'
import { CellSet } from './cell-set.ts'
import type { OfficePackage } from './office-package.ts'
import { chartRows } from './read-chart.ts'
import { descriptionOf, diagramContents, paragraphText, picturePath, picturesIn } from './read-drawing.ts'
import { readWorkbook, shownCell, ValueFiller } from './read-workbook.ts'
import { locate, type Workbook } from './workbook.ts'
import { stringOf } from './xlsx-strings.ts'
import { openXlsx, type XlsxSheet } from './xlsx-workbook.ts'
import { child, findAll, type XmlNode } from './xml.ts'

const MAX_CHART_POINTS = 1000

export function readXlsx(file: OfficePackage, query: DocumentQuery): Promise<DocumentText> {
  const book = openXlsx(file)
  const pictures = picturesIn(file)
  const drawingsOf = (sheet: XlsxSheet): { path: string; root: XmlNode }[] =>
    file.related(sheet.path, 'drawing').map((path) => ({ path, root: file.xml(path) }))
  // A picture has the same number whichever sheets are read. Those that stand in cells come last.
  for (const sheet of book.sheets)
    for (const path of file.related(sheet.path, 'drawing').filter((each) => file.related(each, 'image').length > 0))
      for (const image of findAll(file.xml(path), 'blip')) pictures.numberOf(picturePath(file, path, image))
  const inCells = file
    .paths()
    .filter((path) => /^xl\/(cellimages|richData\/richValueRel)\.xml$/i.test(path))
    .flatMap((path) => file.related(path, 'image').map((image) => pictures.numberOf(image)))
  if (inCells.length > 0) book.gaps = [`Some cells hold pictures. Read part "picture ${Math.min(...inCells)}-".`]

  /** Pictures, text boxes and comments, each at the cell where it starts. */
  function othersOf(sheet: XlsxSheet): Passage[] {
    const drawn = drawingsOf(sheet).flatMap(({ path, root }) =>
      findAll(root, 'twoCellAnchor', 'oneCellAnchor', 'absoluteAnchor').flatMap((anchor) => {
        const [row = 1, column = 1] = ['row', 'col'].map((name) => Number(child(anchor, 'from', name)?.text ?? 0) + 1)
        const contents = findAll(anchor, 'blip', 'txBody', 'relIds').flatMap((node) => {
          if (node.name === 'relIds') return diagramContents(file, path, node)
          if (node.name === 'blip') return { text: pictures.mark(picturePath(file, path, node), descriptionOf(anchor)) }
          return { text: findAll(node, 'p').map(paragraphText).join('\n').trim(), note: 'text box' }
        })
        return contents.map((content) => ({ place: `${sheet.name}!${addressOf(row, column)}`, ...content }))
      }),
    )
    const comments = findAll(file.relatedXml(sheet.path, 'comments'), 'comment').map((comment) => {
      const { value, shown = String(value) } = stringOf(child(comment, 'text') ?? comment)
      return { place: `${sheet.name}!${comment.attributes.ref}`, text: shown.trim(), note: 'comment' }
    })
    return [...drawn, ...comments].filter(({ text }) => text)
  }

  const read = (): ReturnType<typeof readWorkbook> =>
    readWorkbook(book, query, (sheet, gaps) => ({
      others: othersOf(sheet),
      charts: drawingsOf(sheet)
        .flatMap(({ path, root }) => findAll(root, 'chart').map((chart) => file.target(path, chart)))
        .map((path, index) => () => chartPassages(book, file.xml(path), `${sheet.name}!chart ${index + 1}`, gaps)),
    }))
  const namesSheet = book.sheets.some(({ name }) => name === query.part)
  return pictures.alongWith('xlsx', namesSheet ? { ...query, part: undefined } : query, read)
}

/** A workbook's chart shows its cells as they are now. */
async function chartPassages(
  book: Workbook<XlsxSheet>,
  space: XmlNode,
  place: string,
  gaps: string[],
): Promise<Passage[]> {
  const ranges = new Map<string, { sheet: XlsxSheet; area: Area }>()
  const wanted = new CellSet()
  let isCut = false
  for (const { text } of findAll(space, 'f')) {
    const { sheet, range = '' } = locate(book.sheets, text)
    const area = areaOf(range)
    const extent = area && sheet?.layout().extent
    if (!extent) continue
    const bottom = Math.max(area.top, Math.min(area.bottom, extent.bottom))
    isCut ||= bottom - area.top >= MAX_CHART_POINTS
    const right = Math.max(area.left, Math.min(area.right, extent.right))
    ranges.set(text, {
      sheet: sheet!,
      area: { ...area, right, bottom: Math.min(bottom, area.top + MAX_CHART_POINTS - 1) },
    })
    wanted.addArea(sheet!, ranges.get(text)!.area)
  }
  const loaded = wanted.load(book.sheets)
  const filler = new ValueFiller(book)
  for (const [index, { cells }] of loaded.entries()) await filler.fillIn(book.sheets[index]!, [...cells.values()])
  if (isCut) gaps.push(`${place} is shown up to point ${MAX_CHART_POINTS}. The rest is in its cells.`)

  function cellsAt(reference: string): DocumentCell[][] | undefined {
    const { sheet, area } = ranges.get(reference) ?? {}
    if (!sheet || !area) return undefined
    const { cells } = loaded[book.sheets.indexOf(sheet)]!
    return Array.from({ length: area.right - area.left + 1 }, (_, column) =>
      Array.from({ length: area.bottom - area.top + 1 }, (_, row) => {
        const { formula, ...shown } = shownCell(cells.get(addressOf(area.top + row, area.left + column)), book)
        return shown
      }),
    )
  }

  return chartRows(space, place, cellsAt).map((content) => ({ place, ...content }))
}
