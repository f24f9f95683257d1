// Where each block goes. Lengths are in inches. Text is not measured, so its height is a generous guess.
import { type Block, plain, sharesOf, type Span, type TableBlock, type TextBlock } from './blocks.ts'
import { widthOf } from './looks.ts'

export const BODY = { x: 0.7, y: 1.45, w: 11.9, h: 5.45 }
export const POINTS = { text: 20, code: 14, table: 14 }
const GAP = 0.2
const NOTES = /^(?:speaker notes|notes|备注)\s*[:：]\s*/i

export interface Slide {
  isCover: boolean
  title: Span[]
  /** It comes first on its slide. */
  text: TextBlock[]
  tables: (TableBlock & { y: number })[]
  notes: string[]
  /** How much of the body is taken. */
  height: number
}

/** What does not fit goes on to another slide with the same title. */
export function slidesOf(blocks: Block[]): Slide[] {
  const slides: Slide[] = []
  const start = (title: Span[], isCover = false): Slide =>
    slides[slides.push({ isCover, title, text: [], tables: [], notes: [], height: 0 }) - 1]!
  let section: Slide | undefined
  let inNotes = false

  function withRoom(height: number, isText: boolean): Slide {
    const last = slides.at(-1)!
    const fits = last.height === 0 || last.height + height <= BODY.h
    return fits && !(isText && last.tables.length > 0) ? last : start(last.title)
  }

  function addTable(table: TableBlock): void {
    const shares = sharesOf(table)
    const heightOf = (row: Span[][]): number =>
      0.16 + Math.max(...row.map((cell, column) => heightOfText(cell, POINTS.table, shares[column]! * BODY.w - 0.2)))
    const [header = [], ...rows] = table.rows
    do {
      const slide = withRoom(GAP + heightOf(header) + heightOf(rows[0] ?? header), false)
      const part = { ...table, rows: [header], y: BODY.y + slide.height + GAP }
      slide.isCover = false
      slide.height += GAP + heightOf(header)
      while (rows[0] && (part.rows.length === 1 || slide.height + heightOf(rows[0]) <= BODY.h)) {
        slide.height += heightOf(rows[0])
        part.rows.push(rows.shift()!)
      }
      slide.tables.push(part)
    } while (rows.length > 0)
  }

  function addText(block: TextBlock): void {
    const height =
      block.kind === 'code'
        ? heightOfText(block.spans, POINTS.code, BODY.w)
        : 0.12 + heightOfText(block.spans, POINTS.text, BODY.w - 0.5 * (block.indent + 1))
    const slide = withRoom(height, true)
    slide.text.push(block)
    slide.height += height
    if (block.item || slide.height > 1.5) slide.isCover = false
  }

  for (const block of blocks) {
    if (block.kind === 'rule' || (block.kind === 'heading' && block.level <= 2)) {
      section = block.kind === 'rule' ? undefined : start(block.spans, block.level === 1)
      inNotes = false
      continue
    }
    section ??= start([])
    const text =
      block.kind === 'table' ? block.rows.map((row) => row.map(plain).join(' | ')).join('\n') : plain(block.spans)
    inNotes ||= block.kind !== 'code' && NOTES.test(text)
    if (inNotes) section.notes.push(text.replace(NOTES, ''))
    else if (block.kind === 'table') addTable(block)
    else if (block.kind === 'heading')
      addText({ kind: 'paragraph', indent: 0, spans: block.spans.map((span) => ({ ...span, bold: true })) })
    else if (block.kind === 'code')
      for (const line of text.split('\n')) addText({ ...block, spans: [{ text: line || ' ', code: true }] })
    else {
      // `Notes:` is often typed right under the last line, with no empty one between.
      const at = block.spans.findIndex((span, index) => block.spans[index - 1]?.text === '\n' && NOTES.test(span.text))
      inNotes = at > 0
      addText(inNotes ? { ...block, spans: block.spans.slice(0, at - 1) } : block)
      if (inNotes) section.notes.push(plain(block.spans.slice(at)).replace(NOTES, ''))
    }
  }
  return slides
}

function heightOfText(spans: Span[], points: number, width: number): number {
  const perLine = Math.max(1, (width * 72) / (points * 0.53))
  const lines = plain(spans)
    .split('\n')
    .reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / perLine)), 0)
  return (lines * points * 1.35) / 72
}
