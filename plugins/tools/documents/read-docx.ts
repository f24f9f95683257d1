import type { DocumentCell, DocumentQuery, DocumentText } from '#sdk'
import { damaged } from './formats.ts'
import { marked, type Run, symbolOf } from './marks.ts'
import type { OfficePackage } from './office-package.ts'
import { collect, type Content, counted, covered, labelled, rowOf } from './parts.ts'
import { chartRows } from './read-chart.ts'
import { stylesOf, valueAt } from './read-docx-styles.ts'
import { descriptionOf, diagramContents, picturePath, picturesIn } from './read-drawing.ts'
import { equationOf } from './read-equation.ts'
import { child, findAll, prefixed, type XmlNode } from './xml.ts'

const SIGNS: Record<string, string> = { tab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }
/** Properties, what a tracked change removed, and what is read as paragraphs of its own. */
const NOT_TEXT = new Set(['pPr', 'rPr', 'del', 'moveFrom', 'Fallback', 'txbxContent', 'rt'])
const NOTE_KINDS = ['footnote', 'endnote', 'comment']
const MAX_COLUMNS = 63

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

export function readDocx(file: OfficePackage, query: DocumentQuery): Promise<DocumentText> {
  const styles = stylesOf(file)
  const pictures = picturesIn(file)
  const body = file.xml(file.main)
  const notes = notesOf(file, body)
  const noteNumbers = new Map(notes.map(({ kind, id }, index) => [`${kind}Reference ${id}`, index + 1]))
  let [tables, charts] = [0, 0]

  function runsOf(parent: XmlNode, paragraph: XmlNode, path: string, drawing?: XmlNode): Run[] {
    return parent.children.flatMap((node): Run[] => {
      const { name } = node
      if (name === 't' || Object.hasOwn(SIGNS, name)) return [styles.styled(textOfPiece(node), parent, paragraph)]
      if (name === 'ptab') return [{ text: '\t' }]
      if (name === 'oMath') return [{ text: equationOf(node) }]
      if (name === 'sym') {
        const text = symbolOf(prefixed(node, 'font') ?? '', Number.parseInt(prefixed(node, 'char') ?? '', 16))
        return [{ ...styles.styled('', parent, paragraph), text }]
      }
      if (name === 'checkBox') {
        const state = child(node, 'checked') ?? child(node, 'default')
        return [{ text: state && !/^(0|false)$/.test(prefixed(state, 'val') ?? '') ? '☒' : '☐' }]
      }
      if (name === 'blip' || (name === 'imagedata' && prefixed(node, 'id')))
        return [{ text: pictures.mark(picturePath(file, path, node), descriptionOf(drawing ?? parent)) }]
      const note = name.endsWith('Reference') && noteNumbers.get(`${name} ${prefixed(node, 'id')}`)
      if (note) return [{ text: `[^${note}]` }]
      const isDrawing = name === 'drawing' || name === 'pict' || name === 'object'
      return NOT_TEXT.has(name) ? [] : runsOf(node, paragraph, path, isDrawing ? node : drawing)
    })
  }

  function rowsOf(table: XmlNode, path: string): Content[] {
    const name = `table ${++tables}`
    const rows = findAll(table, 'tr').filter((row) => !child(row, 'trPr', 'del'))
    const chartsInCells: Content[] = []
    const found = rows.map((row) => {
      const skipped = Math.min(Number(valueAt(row, 'trPr', 'gridBefore')) || 0, MAX_COLUMNS)
      const cells = findAll(row, 'tc').flatMap((cell): DocumentCell[] => {
        const contents = contentsOf(cell, path)
        chartsInCells.push(...contents.filter(({ chart }) => chart))
        const text = contents.flatMap((content) => (content.chart ? [] : labelled(content))).join('\n')
        const goesOn = (merge: string): boolean =>
          !text && Boolean(child(cell, 'tcPr', merge)) && valueAt(cell, 'tcPr', merge) !== 'restart'
        const first = goesOn('vMerge') ? covered('up') : goesOn('hMerge') ? covered('left') : [{ text }]
        return [...first, ...covered('left', Math.min(Number(valueAt(cell, 'tcPr', 'gridSpan') ?? 1), MAX_COLUMNS) - 1)]
      })
      return rowOf(name, [...Array.from({ length: skipped }, () => ({ text: '' })), ...cells])
    })
    return [...found, ...chartsInCells]
  }

  function contentsOf(container: XmlNode, path: string, note?: string): Content[] {
    const contents = findAll(container, 'p', 'tbl').flatMap((block): Content[] => {
      if (block.name === 'tbl') return rowsOf(block, path)
      const paragraph = { text: marked(runsOf(block, block, path)), ...styles.roleOf(block) }
      const drawn = findAll(block, 'txbxContent', 'chart', 'relIds', 'del', 'moveFrom').flatMap((node) => {
        if (node.name === 'chart') return chartRows(file.xml(file.target(path, node)), `chart ${++charts}`)
        if (node.name === 'relIds') return diagramContents(file, path, node)
        return node.name === 'txbxContent' ? contentsOf(node, path, 'text box') : []
      })
      // A table's column of numbers is often empty paragraphs of a list.
      const isShown = paragraph.text.trim() || (paragraph.label && container.name === 'tc')
      return isShown ? [paragraph, ...drawn] : drawn
    })
    return note ? contents.map((content) => ({ ...content, note })) : contents
  }

  const all = [
    ...contentsOf(body, file.main),
    ...notes.flatMap(({ kind, node, path }, index) => {
      const [first, ...rest] = contentsOf(node, path, `${kind} ${index + 1}`)
      return first ? [{ ...first, text: `[^${index + 1}]: ${first.text.trimStart()}` }, ...rest] : []
    }),
    ...['header', 'footer'].flatMap((kind) =>
      file.related(file.main, kind).flatMap((path) => contentsOf(file.xml(path), path, kind)),
    ),
  ]
  const changes = findAll(body, 'ins', 'del', 'moveFrom', 'moveTo').length
  const embedded = findAll(body, 'altChunk', 'OLEObject').length
  const gaps = [
    ...(changes > 0 ? [`The text is shown with ${counted(changes, 'tracked change')} accepted.`] : []),
    ...(embedded > 0 ? [`Files that are embedded in it are not read. It has ${embedded}.`] : []),
  ]
  return pictures.alongWith('docx', query, async () => ({
    gaps,
    ...(await collect('paragraph', all.length, query, (number) => [all[number - 1]!])),
  }))
}

/** Footnotes, then endnotes, then comments, each in the order of their marks. They are numbered as one series. */
function notesOf(file: OfficePackage, body: XmlNode): { kind: string; id?: string; node: XmlNode; path: string }[] {
  return NOTE_KINDS.flatMap((kind) => {
    const [path = ''] = file.related(file.main, `${kind}s`)
    const stored = new Map(findAll(path ? file.xml(path) : undefined, kind).map((node) => [prefixed(node, 'id'), node]))
    const marks = findAll(body, `${kind}Reference`, 'del', 'moveFrom').filter(({ name }) => name.endsWith('Reference'))
    // A reply to a comment may have no mark of its own.
    const ids = new Set([...marks.map((mark) => prefixed(mark, 'id')), ...(kind === 'comment' ? stored.keys() : [])])
    return [...ids].map((id) => {
      const node = stored.get(id)
      if (!node) throw damaged(`its part ${kind} ${id} is missing`)
      return { kind, id, node, path }
    })
  })
}
