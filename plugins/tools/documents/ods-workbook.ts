// A workbook of LibreOffice (OpenDocument).
import { decodeXML } from 'entities'
import { BridleError } from '#sdk/errors'
import { type Area, WHOLE_SHEET } from './addresses.ts'
import { damaged, encrypted } from './formats.ts'
import { marked, type Run, scriptAt } from './marks.ts'
import { type Cell, serialOf, sheetOf, type StoredSheet, type Workbook } from './workbook.ts'
import { child, findAll, parseXml, prefixed, type XmlNode } from './xml.ts'
import { unpack, type ZipEntry } from './zip.ts'

/** A few bytes can repeat a cell over the whole sheet. */
const MAX_CELLS = 4_000_000

export function isOds(entries: ZipEntry[]): boolean {
  const type = entries.find(({ name }) => name === 'mimetype')
  return type !== undefined && unpack(type).includes('opendocument.spreadsheet')
}

export function openOds(entries: ZipEntry[]): Workbook {
  const sourceOf = (path: string): string | undefined => {
    const entry = entries.find(({ name }) => name === path)
    return entry && unpack(entry).toString()
  }
  if (sourceOf('META-INF/manifest.xml')?.includes('encryption-data')) throw encrypted()
  const source = sourceOf('content.xml')
  if (!source) throw damaged('its part content.xml is missing')
  const styles = new Map<string | undefined, XmlNode>()
  const sheets: StoredSheet[] = []
  const gaps = new Set<string>()
  const images = new Set<string | undefined>()
  const blank = (): { cells: Cell[]; merged: Area[]; hiddenRows: Set<number> } => ({
    cells: [],
    merged: [],
    hiddenRows: new Set(),
  })
  let [sheet, row, total] = [blank(), 1, 0]
  const count = (node: XmlNode, name: string): number => Math.max(Number(prefixed(node, name)) || 1, 1)

  function lookOf(node: XmlNode): Omit<Run, 'text'> {
    const properties = child(styles.get(prefixed(node, 'style-name')), 'text-properties')
    const [position, line] = [prefixed(properties, 'text-position'), prefixed(properties, 'text-line-through-style')]
    const height = position?.startsWith('super')
      ? 1
      : position?.startsWith('sub')
        ? -1
        : Number.parseFloat(position ?? '')
    return { ...(position && { script: scriptAt(height) }), ...(line && { struck: line !== 'none' }) }
  }

  /** The tree does not keep text and elements in one order, so the text between elements comes from the source. */
  function runsOf(node: XmlNode, outer: Omit<Run, 'text'>): Run[] {
    const look = { ...outer, ...lookOf(node) }
    if (node.name === 's') return [{ text: ' '.repeat(Math.min(count(node, 'c'), 100)), ...look }]
    if (node.name === 'tab' || node.name === 'line-break') return [{ text: node.name === 'tab' ? '\t' : '\n' }]
    if (node.children.length === 0) return [{ text: node.text, ...look }]
    const between = (start: number, end: number): Run => ({ text: decodeXML(source!.slice(start, end)), ...look })
    return [
      ...node.children.flatMap((each, index) => [
        between(node.children[index - 1]?.end ?? node.inner, each.start),
        ...runsOf(each, look),
      ]),
      between(node.children.at(-1)!.end, source!.lastIndexOf('<', node.end - 1)),
    ]
  }

  function contentOf(node: XmlNode): Pick<Cell, 'value' | 'shown' | 'formula'> {
    const lines = node.children.filter(({ name }) => name === 'p' || name === 'h')
    const text = lines.map((line) => marked(runsOf(line, lookOf(node)))).join('\n')
    const formula = formulaOf(prefixed(node, 'formula'))
    const date = prefixed(node, 'date-value')
    // As shown, a date is in the order of its writer's region.
    if (date) return { value: serialOf(date) ?? date, shown: date.replace(/T00:00:00$/, '').replace('T', ' '), formula }
    const number = prefixed(node, 'value')
    if (number && !text.startsWith('#') && prefixed(node, 'value-type') !== 'string')
      return { value: Number(number), shown: text || undefined, formula }
    const stored = ['string-value', 'boolean-value', 'time-value'].map((name) => prefixed(node, name)).find(Boolean)
    return { value: text || stored, formula }
  }

  function addRow(node: XmlNode): void {
    const rows = Math.min(count(node, 'number-rows-repeated'), WHOLE_SHEET.bottom)
    let column = 1
    for (const each of node.children) {
      const columns = count(each, 'number-columns-repeated')
      const [down, across] = [count(each, 'number-rows-spanned'), count(each, 'number-columns-spanned')]
      if (down * across > 1)
        sheet.merged.push({ top: row, left: column, bottom: row + down - 1, right: column + across - 1 })
      const content = contentOf(each)
      const copies = content.value !== undefined || content.formula ? rows * columns : 0
      if ((total += copies) > MAX_CELLS)
        throw new BridleError(
          'DOCUMENT_TOO_LARGE',
          `has more than ${MAX_CELLS} cells, which is the limit. Have it split.`,
        )
      for (let index = 0; index < copies; index++)
        sheet.cells.push({
          row: row + Math.floor(index / columns),
          column: column + (index % columns),
          style: 0,
          ...content,
        })
      column += columns
    }
    if ((prefixed(node, 'visibility') ?? 'visible') !== 'visible')
      for (let index = 0; index < rows; index++) sheet.hiddenRows.add(row + index)
    row += rows
  }

  parseXml(source, (node) => {
    const { name } = node
    if (name === 'style') styles.set(prefixed(node, 'name'), node)
    else if (name === 'table-row') addRow(node)
    else if (name === 'image') images.add(prefixed(node, 'href'))
    else if (name === 'object' || name === 'text-box' || name === 'annotation' || name === 'custom-shape')
      gaps.add('Charts, shapes and comments are not read from this format. Ask for it to be saved as .xlsx.')
    else if (name === 'table') {
      const [properties] = findAll(styles.get(prefixed(node, 'style-name')), 'table-properties')
      const hidden = prefixed(properties, 'display') === 'false'
      sheets.push(sheetOf(prefixed(node, 'name') ?? `Sheet${sheets.length + 1}`, sheet.cells, { ...sheet, hidden }))
      ;[sheet, row] = [blank(), 1]
    } else return false
    return true
  })
  if (sheets.length === 0) throw damaged('it has no sheets')
  const pictures = entries.filter(({ name }) => images.has(name)).map(unpack)
  return { sheets, formats: [], dateOffset: 0, gaps: [...gaps], pictures }
}

/** `of:=SUM([.A1:.B2];[$Sales.C3])` as Excel writes it. */
function formulaOf(stored: string | undefined): string | undefined {
  return stored?.replace(/^\w*:?=/, '').replaceAll(/"[^"]*"|\[([^\]]*)\]|;/g, (whole, reference?: string) => {
    if (reference === undefined) return whole === ';' ? ',' : whole
    return reference.replaceAll(
      /(^|:)\$?('(?:[^']|'')*'|[^.:]*)\./g,
      (_, start: string, sheet: string) => start + (sheet && `${sheet}!`),
    )
  })
}
