import type { DocumentQuery, DocumentText } from '#sdk'
import { BridleError } from '#sdk/errors'
import type { OfficePackage } from './office-package.ts'
import { collect, type Content, counted, rowOf } from './parts.ts'
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

const SIGNS: Record<string, string> = { tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }
/** Properties, what a tracked change removed, and what is read as paragraphs of its own. */
const NOT_TEXT = new Set(['pPr', 'rPr', 'del', 'moveFrom', 'Fallback', 'txbxContent', 'rt'])

/** The elements that make up a paragraph's text, with tracked changes as if accepted. */
export function piecesOf(node: XmlNode): XmlNode[] {
  return node.children.flatMap((each) => {
    if (each.name === 't' || Object.hasOwn(SIGNS, each.name)) return [each]
    return NOT_TEXT.has(each.name) ? [] : piecesOf(each)
  })
}

export function textOfPiece({ name, text }: XmlNode): string {
  return SIGNS[name] ?? text
}

export async function readDocx(file: OfficePackage, query: DocumentQuery): Promise<DocumentText> {
  const styles = new Map(
    findAll(file.relatedXml(file.main, 'styles'), 'style').map((style) => [prefixed(style, 'styleId'), style]),
  )
  let tables = 0

  /** A paragraph's style, then those that it is based on. Their ids differ by language, but their names do not. */
  function lineage(paragraph: XmlNode): XmlNode[] {
    const found: XmlNode[] = []
    let style = styles.get(valueAt(paragraph, 'pPr', 'pStyle') ?? '')
    for (; style && !found.includes(style); style = styles.get(valueAt(style, 'basedOn') ?? '')) found.push(style)
    return [paragraph, ...found]
  }

  function roleOf(paragraph: XmlNode): Pick<Content, 'level' | 'item'> {
    const sources = lineage(paragraph)
    const inherited = (...path: string[]): string | undefined =>
      sources.map((source) => valueAt(source, ...path)).find(Boolean)
    const named = /^(?:title|heading (\d))$/i.exec(inherited('name') ?? '')
    const level = named ? Number(named[1] ?? 1) : Number(inherited('pPr', 'outlineLvl') ?? 9) + 1
    if (level <= 9) return { level }
    const isItem = Number(inherited('pPr', 'numPr', 'numId')) > 0
    return isItem ? { item: Math.min(Number(inherited('pPr', 'numPr', 'ilvl')) || 0, 8) + 1 } : {}
  }

  function rowsOf(table: XmlNode): Content[] {
    const name = `table ${++tables}`
    const rows = findAll(table, 'tr').filter((row) => !child(row, 'trPr', 'del'))
    return rows.map((row) => {
      const cells = findAll(row, 'tc').flatMap((cell) => {
        const covered = Math.min(Number(valueAt(cell, 'tcPr', 'gridSpan') ?? 1), 63) - 1
        const text = contentsOf(cell)
          .map((content) => content.text)
          .join('\n')
        return [{ text }, ...Array.from({ length: covered }, () => ({ text: '' }))]
      })
      return rowOf(name, cells)
    })
  }

  function contentsOf(container: XmlNode, note?: string): Content[] {
    const contents = findAll(container, 'p', 'tbl').flatMap((block) => {
      if (block.name === 'tbl') return rowsOf(block)
      const text = piecesOf(block).map(textOfPiece).join('')
      const boxes = findAll(block, 'txbxContent', 'del').filter(({ name }) => name !== 'del')
      return [
        ...(text.trim() ? [{ text, ...roleOf(block) }] : []),
        ...boxes.flatMap((box) => contentsOf(box, 'text box')),
      ]
    })
    return note ? contents.map((content) => ({ ...content, note })) : contents
  }

  const body = file.xml(file.main)
  const contents = contentsOf(body)
  const pictures = findAll(body, 'blip', 'imagedata', 'chart').length
  if (contents.length === 0 && pictures > 0)
    throw new BridleError('DOCUMENT_SCANNED', 'holds only pictures, as a scanned file does. Ask for a copy with text.')
  const notes = ['footnote', 'endnote', 'comment'].flatMap((kind) =>
    findAll(file.relatedXml(file.main, `${kind}s`), kind).flatMap((each) => contentsOf(each, kind)),
  )
  const margins = ['header', 'footer'].flatMap((kind) =>
    file.related(file.main, kind).flatMap((path) => contentsOf(file.xml(path), kind)),
  )
  const all = [...contents, ...notes, ...margins]
  const changes = findAll(body, 'ins', 'del', 'moveFrom', 'moveTo').length
  const gaps = [
    ...(changes > 0 ? [`The text is shown with ${counted(changes, 'tracked change')} accepted.`] : []),
    ...(pictures > 0 ? [`Pictures and charts are not read. It has ${pictures}.`] : []),
  ]
  return { format: 'docx', gaps, ...(await collect('paragraph', all.length, query, (number) => [all[number - 1]!])) }
}

function valueAt(node: XmlNode, ...path: string[]): string | undefined {
  return prefixed(child(node, ...path), 'val')
}
