// Markdown's blocks as the topics of a deck. A topic takes one slide, or more if it does not fit.
import { type Block, type ChartBlock, type PictureBlock, spansIn, type TableBlock, type TextBlock } from './blocks.ts'
import { refused } from './formats.ts'
import { widthOf } from './looks.ts'
import { plain, type Span } from './write-spans.ts'

const NOTES = /^(?:speaker notes|notes|备注)\s*[:：]\s*/i
const FIGURES = { least: 2, most: 6, valueWidth: 16, labelWidth: 60 }

export type Line = TextBlock & { isHeading?: true }

export interface Figure {
  value: Span[]
  /** Its name, then any notes on it. */
  lines: Span[][]
}

/** What stays whole when a topic goes on to another slide. */
export type Atom =
  | Line
  | ChartBlock
  | PictureBlock
  | { kind: 'row'; table: TableBlock; cells?: Span[][] }
  | { kind: 'figures'; figures: Figure[] }

export interface Topic {
  title: Span[]
  /** It began with `#`. */
  isMajor: boolean
  /** As it was asked for. */
  layout?: string
  atoms: Atom[]
  notes: string[]
}

export function isLine(atom: Atom): atom is Line {
  return 'spans' in atom
}

export function topicsOf(blocks: Block[]): Topic[] {
  const topics: Topic[] = []
  let topic: Topic | undefined
  let inNotes = false
  let layoutOfNext: string | undefined
  const start = (title: Span[], isMajor = false): Topic => {
    topics.push({ title, isMajor, layout: layoutOfNext, atoms: [], notes: [] })
    layoutOfNext = undefined
    return topics.at(-1)!
  }
  const isTitle = (block?: Block): boolean => block?.kind === 'heading' && block.level <= 2

  for (const [index, block] of blocks.entries()) {
    if (block.kind === 'contents' || block.kind === 'footnote' || spansIn(block).some(({ note, math }) => note ?? math))
      throw refused('slides cannot have [TOC], footnotes or equations. Write them as plain text, or write a .docx.')
    if (spansIn(block).some(({ picture }) => picture !== undefined))
      throw refused('on a slide, a picture cannot be in a title or a table. Put it on a line of its own.')
    if (block.kind === 'rule' || block.kind === 'pageBreak' || isTitle(block)) {
      topic = block.kind === 'heading' ? start(block.spans, block.level === 1) : undefined
      inNotes = false
    } else if (block.kind === 'layout') {
      // It may stand under its slide's title, or just above it.
      if (!topic || (isTitle(blocks[index + 1]) && !isTitle(blocks[index - 1]))) layoutOfNext = block.name
      else topic.layout = block.name
    } else {
      topic ??= start([])
      for (const part of atomsOf(block)) {
        const [shown, spoken]: [Atom?, string?] = inNotes ? [undefined, spokenText(part)] : withoutNotes(part)
        if (shown) topic.atoms.push(shown)
        if (spoken !== undefined) topic.notes.push(spoken)
        inNotes = spoken !== undefined
      }
    }
  }
  return topics
}

function atomsOf(block: Extract<Block, { kind: Atom['kind'] | 'heading' | 'table' }>): Atom[] {
  if (block.kind === 'heading') return [{ kind: 'paragraph', indent: 0, spans: block.spans, isHeading: true }]
  if (block.kind === 'table') {
    const rows = block.rows.length > 1 ? block.rows.slice(1) : [undefined]
    return rows.map((cells) => ({ kind: 'row', table: block, cells }))
  }
  if (block.kind !== 'code') return [block]
  return plain(block.spans)
    .split('\n')
    .map((line) => ({ ...block, spans: [{ text: line.replaceAll('\t', '  ') || ' ', code: true }] }))
}

function spokenText(atom: Atom): string {
  if (isLine(atom)) return plain(atom.spans)
  if (atom.kind !== 'row')
    throw refused('speaker notes can hold only text. Put the chart or the picture before "Notes:".')
  const { table, cells } = atom
  const rows = !cells || cells === table.rows[1] ? table.rows.slice(0, 2) : [cells]
  return rows.map((row) => row.map(plain).join(' | ')).join('\n')
}

/** `Notes:` is often typed right under the last line of a list or a table, with no empty one between. */
function withoutNotes(atom: Atom): [shown?: Atom, spoken?: string] {
  const isLone = atom.kind === 'row' && atom.cells?.slice(1).every((cell) => cell.length === 0)
  const spans = isLine(atom) && atom.kind !== 'code' ? atom.spans : isLone ? atom.cells![0]! : []
  if (NOTES.test(plain(spans))) return [undefined, plain(spans).replace(NOTES, '')]
  const at = spans.findIndex((span, index) => spans[index - 1]?.text === '\n' && NOTES.test(span.text))
  if (at < 0 || !isLine(atom)) return [atom]
  return [{ ...atom, spans: spans.slice(0, at - 1) }, plain(spans.slice(at)).replace(NOTES, '')]
}

/** With the first list as key figures, if each of its items starts or ends with a short number in bold. */
export function withFigures(atoms: Atom[]): Atom[] {
  const isItem = (atom: Atom): atom is Line => isLine(atom) && atom.item !== undefined
  const first = atoms.findIndex(isItem)
  if (first < 0) return atoms
  const figures: Figure[] = []
  let end = first
  for (let atom = atoms[end]; atom && isItem(atom); atom = atoms[++end]) {
    const { spans, item } = atom
    if (item!.depth > 0 && figures.length > 0) figures.at(-1)!.lines.push(spans)
    else if (item!.list !== (atoms[first] as Line).item!.list) break
    else {
      const figure = figureOf(spans)
      if (!figure || item!.list.start !== undefined) return atoms
      figures.push(figure)
    }
  }
  if (figures.length < FIGURES.least || figures.length > FIGURES.most) return atoms
  return [...atoms.slice(0, first), { kind: 'figures', figures }, ...atoms.slice(end)]
}

function figureOf(spans: Span[]): Figure | undefined {
  const value = spans.filter(({ bold }) => bold)
  const isLeading = spans.slice(0, value.length).every(({ bold }) => bold)
  const label = spans.filter(({ bold }) => !bold)
  const isFigure =
    /^[^\p{L}\d]{0,3}\d/u.test(plain(value)) &&
    widthOf(plain(value)) <= FIGURES.valueWidth &&
    widthOf(plain(label)) <= FIGURES.labelWidth &&
    (isLeading || spans.slice(label.length).every(({ bold }) => bold))
  if (!isFigure) return undefined
  const [at, joint] = isLeading ? [0, /^\s*[:：]?\s*/] : [label.length - 1, /\s*[:：]?\s*$/]
  const [, number = '', unit] = /^(.*\d%?)(\s*[\p{sc=Han}]+|\s+\p{L}+)$/u.exec(plain(value)) ?? []
  const parts =
    unit && value.length === 1
      ? [
          { ...value[0], text: number },
          { ...value[0], text: unit, isUnit: true },
        ]
      : value
  return {
    value: parts,
    lines: [label.map((span, index) => (index === at ? { ...span, text: span.text.replace(joint, '') } : span))],
  }
}
