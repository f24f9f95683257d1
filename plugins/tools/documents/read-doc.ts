// A file of Word 97 to 2003.
import type { DocumentCell, DocumentQuery, DocumentText } from '#sdk'
import { type DocFile, type Properties, stretchAt, TABLES } from './doc-file.ts'
import { docStylesOf } from './doc-styles.ts'
import { inFont, marked, type Run, symbolOf } from './marks.ts'
import { collect, type Content, covered, labelled, rowOf } from './parts.ts'
import { Pictures } from './read-pictures.ts'

// oxfmt-ignore
const CODE = {
  deleted: 0x800, inserted: 0x801, isFieldData: 0x806, struck: 0x837, doublyStruck: 0x2a53, script: 0x2a48, characterStyle: 0x4a30,
  picture: 0x6a03, symbol: 0x6a09, isObject: 0x80a, inTable: 0x2416, endsRow: 0x2417, endsInnerCell: 0x244b, endsInnerRow: 0x244c,
  font: 0x4a4f, columns: 0xd608,
}
// oxfmt-ignore
const SIGN = { picture: '\x01', drawing: '\x08', cell: '\x07', fieldStart: '\x13', fieldResult: '\x14', fieldEnd: '\x15' }
const SHOWN_AS: Record<string, string> = { '\t': '\t', '\v': '\n', '\x0E': '\n', '\x1E': '-' }
/** Edges of cells that are this close, in twentieths of a point, are one. */
const SAME_EDGE = 60
/** By the number of the story that holds them, and the tables of their marks and their texts. */
const NOTES = [
  { kind: 'footnote', story: 1, marks: TABLES.footnoteMarks, markBytes: 2, texts: TABLES.footnotes },
  { kind: 'endnote', story: 4, marks: TABLES.endnoteMarks, markBytes: 2, texts: TABLES.endnotes },
  { kind: 'comment', story: 3, marks: TABLES.commentMarks, markBytes: 30, texts: TABLES.comments },
]

interface StoredRow {
  texts: string[]
  definition?: Buffer
}

export function readDoc(file: DocFile, query: DocumentQuery): Promise<DocumentText> {
  const { text, lengths } = file
  const styles = docStylesOf(file)
  const floating = new Map(file.floating.map((bytes, index) => [`floating ${index}`, bytes]))
  const pictures = new Pictures((key) => floating.get(key) ?? pictureAt(file.data, Number(key)))
  const gaps = new Set<string>()
  const startOf = (story: number): number => lengths.slice(0, story).reduce((sum, length) => sum + length, 0)
  const notes = NOTES.flatMap(({ kind, story, marks, markBytes, texts }) => {
    const [places, bounds] = [file.table(marks), file.table(texts)]
    const at = (index: number): number => startOf(story) + bounds.readUInt32LE(4 * index)
    return Array.from({ length: (places.length - 4) / (4 + markBytes) }, (_, index) => ({
      kind,
      mark: places.readUInt32LE(4 * index),
      start: at(index),
      end: at(index + 1),
    }))
  })
  const noteNumbers = new Map(notes.map(({ mark }, index) => [mark, index + 1]))
  let tables = 0

  /** Nothing if a tracked change removed it. */
  function runAt(at: number): Run | undefined {
    const sign = text[at]!
    const properties: Properties = stretchAt(file.characters, at)?.properties ?? new Map()
    const style = properties.get(CODE.characterStyle)?.readUInt16LE(0)
    const valueOf = (code: number): number => (properties.get(code) ?? styles.inherited(style, code))?.[0] ?? 0
    const isSet = (code: number): boolean => (valueOf(code) & 1) === 1
    if (isSet(CODE.deleted) || isSet(CODE.inserted)) gaps.add('The text is shown with its tracked changes accepted.')
    if (isSet(CODE.deleted)) return undefined
    if (noteNumbers.has(at)) return { text: `[^${noteNumbers.get(at)}]` }
    if (sign === SIGN.drawing || (sign === SIGN.picture && isSet(CODE.isObject)))
      gaps.add('Shapes, charts and equations are not read from this format. Ask for it to be saved as .docx.')
    else if (sign === SIGN.picture && properties.has(CODE.picture) && !isSet(CODE.isFieldData))
      return { text: pictures.mark(String(properties.get(CODE.picture)!.readUInt32LE(0))) }
    const symbol = sign === '(' ? properties.get(CODE.symbol) : undefined
    return {
      text: symbol
        ? symbolOf(file.fonts[symbol.readUInt16LE(0)] ?? '', symbol.readUInt16LE(2))
        : sign < ' '
          ? (SHOWN_AS[sign] ?? '')
          : inFont(sign, file.fonts[properties.get(CODE.font)?.readUInt16LE(0) ?? -1]),
      script: ([undefined, '^', '_'] as const)[valueOf(CODE.script)],
      struck: isSet(CODE.struck) || isSet(CODE.doublyStruck),
    }
  }

  function contentsOf(start: number, end: number, note?: string): Content[] {
    const contents: Content[] = []
    /** For each open field, whether its instruction is being passed. */
    const fields: boolean[] = []
    let [runs, cell, texts, rows]: [Run[], string, string[], StoredRow[]] = [[], '', [], []]
    const endTable = (): void => {
      if (texts.length > 0 || cell) rows.push({ texts: [...texts, cell] })
      if (rows.length > 0) tables++
      for (const cells of inColumns(rows)) contents.push(rowOf(`table ${tables}`, cells))
      ;[cell, texts, rows] = ['', [], []]
    }
    for (let at = start; at < Math.min(end, text.length); at++) {
      const sign = text[at]
      if (sign === SIGN.fieldStart) fields.push(true)
      else if (sign === SIGN.fieldResult) fields.splice(-1, 1, false)
      else if (sign === SIGN.fieldEnd) fields.pop()
      const run = runAt(at)
      if (run && !fields.includes(true)) runs.push(run)
      if (sign !== SIGN.cell && !(run && (sign === '\r' || sign === '\f')) && at < end - 1) continue
      const stretch = stretchAt(file.paragraphs, at)
      const has = (code: number): boolean => Boolean(stretch?.properties.get(code)?.[0])
      const isRowEnd = has(CODE.endsRow) || has(CODE.endsInnerRow)
      // A page break is within a paragraph, and has none of its own properties.
      const paragraph = { text: marked(runs), ...(sign !== '\f' && !isRowEnd && styles.roleOf(stretch)) }
      runs = []
      if (has(CODE.endsRow)) {
        if (run || texts.some(Boolean)) rows.push({ texts, definition: stretch!.properties.get(CODE.columns) })
        texts = []
      } else if (sign === SIGN.cell) {
        texts.push((cell + labelled(paragraph)).trim())
        cell = ''
      } else if (has(CODE.endsInnerRow)) cell = cell.replace(/ \| $/, '\n')
      else if (has(CODE.inTable)) cell += labelled(paragraph) + (has(CODE.endsInnerCell) ? ' | ' : '\n')
      else {
        endTable()
        if (paragraph.text.trim()) contents.push(paragraph)
      }
    }
    endTable()
    return note ? contents.map((content) => ({ ...content, note })) : contents
  }

  const all = [
    ...contentsOf(0, startOf(1)),
    ...contentsOf(startOf(5), startOf(7), 'text box'),
    ...[...floating.keys()].map((key) => ({ text: pictures.mark(key), note: 'floating' })),
    ...notes.flatMap(({ kind, start, end }, index) => {
      const [first, ...rest] = contentsOf(start, end, `${kind} ${index + 1}`)
      return first ? [{ ...first, text: `[^${index + 1}]: ${first.text.trimStart()}` }, ...rest] : []
    }),
    ...contentsOf(startOf(2), startOf(3), 'header or footer'),
  ]
  return pictures.alongWith('docx', query, async () => ({
    storedAs: 'doc',
    gaps: [...gaps],
    ...(await collect('paragraph', all.length, query, (number) => [all[number - 1]!])),
  }))
}

/** Each row has edges of its own, so a cell that spans columns is only a wider one. */
function inColumns(rows: StoredRow[]): DocumentCell[][] {
  const edgesOf = ({ texts, definition }: StoredRow): number[] | undefined =>
    definition?.[0] === texts.length && definition.length >= 3 + 2 * texts.length
      ? Array.from({ length: texts.length + 1 }, (_, index) => definition.readInt16LE(1 + 2 * index))
      : undefined
  const lefts = rows.flatMap((row) => edgesOf(row)?.slice(0, -1) ?? []).toSorted((a, b) => a - b)
  const columns = lefts.filter((edge, index) => index === 0 || edge - lefts[index - 1]! > SAME_EDGE)
  const isRegular = rows.every(({ texts }) => texts.length === rows[0]!.texts.length)
  return rows.map((row) => {
    const edges = edgesOf(row)
    const cells: DocumentCell[] = []
    for (const [index, text] of row.texts.entries()) {
      const flags = (edges && row.definition![3 + 2 * row.texts.length + 20 * index]) ?? 0
      const column = edges && !isRegular ? columns.findLastIndex((edge) => edge <= edges[index]!) : index
      cells.push(...covered(index > 0 ? 'left' : undefined, column - cells.length))
      cells.push(...(!text && (flags & 0x60) === 0x20 ? covered('up') : [{ text }]))
    }
    const width = edges && !isRegular ? columns.filter((edge) => edge < edges.at(-1)! - SAME_EDGE).length : 0
    return [...cells, ...covered('left', width - cells.length)]
  })
}

/** The record of a picture holds a PNG or a JPEG as it is. Any other kind is given with the record around it. */
function pictureAt(data: Buffer | undefined, place: number): Uint8Array | undefined {
  if (!data || place + 4 > data.length) return undefined
  const record = data.subarray(place, place + data.readUInt32LE(place))
  const starts = ['89504e47', 'ffd8ff'].map((start) => record.subarray(0, 2048).indexOf(start, 0, 'hex'))
  return record.subarray(starts.find((start) => start >= 0))
}
