// Word's marks for tracked changes.
import { child, findAll, type Splice, tag, type XmlNode } from './xml.ts'

const AUTHOR = 'Bridle'
const DELETED_NAMES: Record<string, string> = { t: 'delText', instrText: 'delInstrText' }

export class Tracker {
  private readonly date = new Date().toISOString().replace(/\.\d+/, '')

  /** `lastId` is the highest that the document has given to anything. */
  constructor(private lastId: number) {}

  attributes(prefix: string): Record<string, string | number> {
    return { [`${prefix}id`]: ++this.lastId, [`${prefix}author`]: AUTHOR, [`${prefix}date`]: this.date }
  }

  mark(prefix: string, kind: 'ins' | 'del', content = ''): string {
    return tag(prefix + kind, this.attributes(prefix), content)
  }

  /** Marks each run of a paragraph as deleted. `sourceOf` gives an element as it is written. */
  deleteRuns(paragraph: XmlNode, sourceOf: (node: XmlNode) => string): Splice[] {
    const runs = findAll(paragraph, 'r', 'del', 'moveFrom').filter(({ name }) => name === 'r')
    return runs.map((run) => {
      const source = sourceOf(run).replaceAll(
        new RegExp(String.raw`(</?${paragraph.prefix})(t|instrText)(?=[\s/>])`, 'g'),
        (_, opening: string, name: string) => opening + DELETED_NAMES[name],
      )
      return { start: run.start, end: run.end, text: this.mark(paragraph.prefix, 'del', source) }
    })
  }

  /** Marks the end of a paragraph as deleted. */
  deleteEnd(paragraph: XmlNode, sourceOf: (node: XmlNode) => string): Splice {
    const { prefix, inner } = paragraph
    const mark = this.mark(prefix, 'del')
    const [properties, ofEnd] = [child(paragraph, 'pPr'), child(paragraph, 'pPr', 'rPr')]
    if (ofEnd) return placed(ofEnd, child(ofEnd, 'ins')?.end ?? ofEnd.inner, mark)
    const wrapped = tag(`${prefix}rPr`, {}, mark)
    if (properties)
      return placed(properties, child(properties, 'pPrChange')?.start ?? closingOf(properties, sourceOf), wrapped)
    return placed(paragraph, inner, tag(`${prefix}pPr`, {}, wrapped))
  }

  deleteRow(row: XmlNode, sourceOf: (node: XmlNode) => string): Splice {
    const mark = this.mark(row.prefix, 'del')
    const properties = child(row, 'trPr')
    if (properties)
      return placed(properties, child(properties, 'trPrChange')?.start ?? closingOf(properties, sourceOf), mark)
    return placed(row, child(row, 'tblPrEx')?.end ?? row.inner, tag(`${row.prefix}trPr`, {}, mark))
  }
}

const closingOf = (node: XmlNode, sourceOf: (node: XmlNode) => string): number =>
  node.start + sourceOf(node).lastIndexOf('<')

/** Puts text into an element, which may be written as an empty one. */
function placed(node: XmlNode, at: number, text: string): Splice {
  if (node.inner !== node.end) return { start: at, end: at, text }
  return { start: node.start, end: node.end, text: tag(node.prefix + node.name, node.attributes, text) }
}
