// Tables that have no grid, and are known only by how their texts line up. Sizes are in ems.
import type { DocumentCell } from '#sdk'
import { isFigure, linesOf, type Phrase } from './pdf-phrases.ts'
import type { Table } from './pdf-ruled-tables.ts'

const MAX_ROW_GAP = 3.6
const PROSE_WIDTH = 11
const PROSE_LINES = 4
/** A table may have this many lines in a row with one text each, such as the rest of a wrapped cell. */
const MAX_LONE_LINES = 3
const ITEM_NUMBER = /^(?:[(（[]?[\da-z一二三四五六七八九十]{1,3}[.)）、\]]|\d*(?:\.\d{1,2})+|[-–*o])$/i

interface Column {
  left: number
  right: number
  /** The lines that have a text in it. */
  lines: Set<number>
}

export function alignedTables(phrases: Phrase[]): Table[] {
  const prose = proseIn(phrases)
  return blocksOf(linesOf(phrases.filter((phrase) => !phrase.isTurned && !prose.has(phrase))), [...prose]).flatMap(
    (block) => tableOf(block) ?? [],
  )
}

/** Lines of paragraphs, which on a page of two columns line up too. They follow each other in the file. */
function proseIn(phrases: Phrase[]): Set<Phrase> {
  const widthOf = ({ left, right }: Phrase): number => right - left
  const runs: Phrase[][] = []
  for (const phrase of phrases) {
    const last = runs.at(-1)?.at(-1)
    const drop = last ? (phrase.y - last.y) / last.size : 0
    if (last && drop > 0.8 && drop < 3 && Math.abs(phrase.left - last.left) < 3 * last.size) runs.at(-1)!.push(phrase)
    else runs.push([phrase])
  }
  return new Set(
    runs.flatMap((run) => {
      const widest = run.reduce((most, phrase) => Math.max(most, widthOf(phrase)), 0)
      const full = run.filter((phrase) => widthOf(phrase) > Math.max(0.85 * widest, PROSE_WIDTH * phrase.size))
      if (full.length < PROSE_LINES - 1 || run.length < PROSE_LINES || full.length < run.length / 2) return []
      // The first line may be a row's last cell, and the last line the first cell of the next.
      const isBeside = (phrase: Phrase, other?: Phrase): boolean =>
        other !== undefined && Math.abs(other.y - phrase.y) < 0.45 * phrase.size
      const [first, last] = [run[0]!, run.at(-1)!]
      const [before, after] = [phrases[phrases.indexOf(first) - 1], phrases[phrases.indexOf(last) + 1]]
      return run.slice(isBeside(first, before) ? 1 : 0, isBeside(last, after) ? -1 : undefined)
    }),
  )
}

function overlap(a: Pick<Column, 'left' | 'right'>, b: Pick<Column, 'left' | 'right'>): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left)
}

function hasFigure(line: Phrase[] = []): boolean {
  return line.some(({ text }) => isFigure(text))
}

/** Each text of the one line stands under one of the other. */
function isLike(line: Phrase[], above: Phrase[] = []): boolean {
  return line.length > 2 && line.every((phrase) => above.filter((each) => overlap(each, phrase) > 0).length === 1)
}

/** Runs of lines that start with one of several texts, and that no wide gap or line across the columns parts. */
function blocksOf(lines: Phrase[][], prose: Phrase[]): Phrase[][][] {
  const blocks: Phrase[][][] = [[]]
  for (const [at, line] of lines.entries()) {
    const block = blocks.at(-1)!
    const [first, before] = [line[0]!, block.at(-1)?.[0]]
    const steps = block
      .slice(-4)
      .flatMap((each, index, some) => (index > 0 ? [each[0]!.y - some[index - 1]![0]!.y] : []))
    const isFar = before && first.y - before.y > Math.max(MAX_ROW_GAP * first.size, 1.3 * Math.max(0, ...steps))
    const isParted = before && prose.some((each) => each.y > before.y && each.y < first.y && overlap(each, first) > 0)
    const above = block.findLast((each) => each.length > 1)
    const isHeading =
      line.length > 2 && block.at(-1)?.length === 1 && !hasFigure(line) && hasFigure(above) && !isLike(line, above)
    const isRemark = hasFigure(above) && hasFigure(lines[at + 1]) && isLike(lines[at + 1]!, above)
    const bridges =
      line.length === 1 &&
      !isRemark &&
      (block.slice(-MAX_LONE_LINES).every((each) => each.length === 1) ||
        block.slice(-8).some((each) => each.filter((phrase) => overlap(phrase, first) > 0).length > 1))
    if (isFar || isParted || isHeading || bridges) blocks.push(line.length > 1 ? [line] : [])
    else block.push(line)
  }
  return blocks.map((block) => {
    // A lone text at the end belongs to the table if it is a figure, or stands under a later column.
    const start = Math.min(...block.map((line) => line[0]!.left))
    const isRow = ([first, second]: Phrase[]): boolean =>
      second !== undefined || (first!.left > start + 3 * first!.size && isFigure(first!.text))
    return block.slice(0, block.findLastIndex(isRow) + 1)
  })
}

/** The fullest lines set the columns, so that a heading over several does not join them. */
function columnsOf(block: Phrase[][]): Column[] {
  const columns: Column[] = []
  for (const [index, line] of [...block.entries()].toSorted(([, a], [, b]) => b.length - a.length))
    for (const phrase of line) {
      const met = columns.filter((column) => overlap(column, phrase) > 0)
      const [column] = met
      if (!column) columns.push({ left: phrase.left, right: phrase.right, lines: new Set([index]) })
      else if (met.length > 1) continue
      else if (column.lines.has(index)) columns.push(...parted(column, phrase, index, block))
      else {
        column.lines.add(index)
        Object.assign(column, { left: Math.min(column.left, phrase.left), right: Math.max(column.right, phrase.right) })
      }
    }
  const ordered = columns.toSorted((a, b) => a.left - b.left)
  // A heading at the left of its column may not reach over the figures at the right.
  const isHeading = ({ lines }: Column): boolean => lines.size === 1 && lines.has(0)
  for (let index = 0; index < ordered.length; index++) {
    const column = ordered[index]!
    if (!isHeading(column)) continue
    const [other] = [ordered[index - 1], ordered[index + 1]]
      .filter((each) => each !== undefined && !each.lines.has(0))
      .toSorted((a, b) => overlap(b!, column) - overlap(a!, column))
    if (!other) continue
    Object.assign(other, { left: Math.min(column.left, other.left), right: Math.max(column.right, other.right) })
    other.lines.add(0)
    ordered.splice(index--, 1)
  }
  return ordered
}

/** Two texts of a line in one column show that it is two. Gives the one on the right. */
function parted(column: Column, phrase: Phrase, index: number, block: Phrase[][]): Column[] {
  const line = block[index]!
  const before = line[line.indexOf(phrase) - 1]
  if (!before || !(isFigure(phrase.text) || isFigure(before.text))) return []
  const right = Math.max(column.right, phrase.right)
  column.right = before.right
  return [{ left: phrase.left, right, lines: new Set([index]) }]
}

function tableOf(block: Phrase[][]): Table | undefined {
  const full = block.filter((line) => line.length > 1)
  const items = full.filter((line) => line.length === 2 && ITEM_NUMBER.test(line[0]!.text) && !isFigure(line[1]!.text))
  if (full.length < 2 || items.length >= full.length / 2) return undefined
  const columns = columnsOf(block)
  const shared = columns.filter(({ lines }) => lines.size > 1).length
  const hasFigures = block.some(hasFigure)
  if (shared < 2 || (!hasFigures && (shared < columns.length / 2 || (shared === 2 && full.length < 3))))
    return undefined
  const rows = block.map((line) => {
    const cells: DocumentCell[] = columns.map(() => ({ text: '' }))
    for (const phrase of line) {
      const overlaps = columns.map((column) => overlap(column, phrase))
      const best = overlaps.indexOf(Math.max(...overlaps))
      // A figure is in one column. Other text that reaches over several stands in the first that is free.
      const met = isFigure(phrase.text)
        ? []
        : overlaps.flatMap((each, index) => (each > 0 && !cells[index]!.text ? [index] : []))
      const [first = best, ...rest] = met
      cells[first] = { text: [cells[first]!.text, phrase.text].filter(Boolean).join(' ') }
      for (const index of rest) cells[index]!.merged = 'left'
    }
    return cells
  })
  return { phrases: block.flat(), rows }
}
