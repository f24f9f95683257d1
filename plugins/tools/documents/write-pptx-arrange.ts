// Where on a slide each thing goes, and at what size. Lengths are in points.
import { type ChartBlock, type PictureBlock, sharesOf, type TableBlock } from './blocks.ts'
import { type Atom, type Figure, isLine, type Line } from './slides.ts'
import type { Box, Size } from './write-drawing.ts'
import { PANEL } from './write-pptx-master.ts'
import { emsOf, heightOf, heightOfLines, LEAST_GAP, UNIT_SHARE } from './write-pptx-text.ts'
import { plain } from './write-spans.ts'

const GAP = 22
/** A chart or a picture is no lower than this. */
const LEAST_VISUAL = 200
/** In ems. */
const MOST_GAP = 1.2
export const CELL_PADDING = { w: 10, h: 4 }

export type Leaf =
  | { kind: 'text'; lines: Line[]; panel?: 'top' | 'middle' | 'roomy' }
  | { kind: 'table'; table: TableBlock }
  | { kind: 'figures'; figures: Figure[] }
  | ChartBlock
  | PictureBlock

/** Things side by side, each column with its share of the width. */
export type Row = { kind: 'columns'; columns: Leaf[][]; shares: number[] }

export type Piece = { box: Box; points: number } & (
  | (Extract<Leaf, { kind: 'text' }> & { gap: number })
  | { kind: 'table'; table: TableBlock; widths: number[]; heights: number[]; isTooWide: boolean }
  | { kind: 'figure'; figure: Figure; valuePoints: number; top: number }
  | ChartBlock
  | PictureBlock
)

export interface Sizing {
  /** Of body text. */
  points: number
  scale: number
  /** How much wider than worked out a number may be, in a font that is not known. It must never break. */
  spare: number
}

export function isVisual({ kind }: { kind: string }): boolean {
  return kind === 'chart' || kind === 'picture'
}

export function leavesOf(atoms: Atom[]): Leaf[] {
  const leaves: Leaf[] = []
  for (const [index, atom] of atoms.entries()) {
    const [last, before] = [leaves.at(-1), atoms[index - 1]]
    if (isLine(atom)) {
      if (last?.kind === 'text') last.lines.push(atom)
      else leaves.push({ kind: 'text', lines: [atom] })
    } else if (atom.kind !== 'row') leaves.push(atom)
    else if (last?.kind === 'table' && before?.kind === 'row' && before.table === atom.table)
      last.table.rows.push(atom.cells!)
    else
      leaves.push({
        kind: 'table',
        table: { ...atom.table, rows: [atom.table.rows[0]!, ...(atom.cells ? [atom.cells] : [])] },
      })
  }
  return leaves
}

/** One above the other. `excess` is the height for which there was no room. */
export function stacked(parts: (Leaf | Row)[], box: Box, sizing: Sizing): { pieces: Piece[]; excess: number } {
  const gap = GAP * sizing.scale
  const needs = parts.map((part) => needOf(part, box.w, sizing))
  const spare = box.h - needs.reduce((sum, need) => sum + need + gap, -gap)
  const takers = parts.filter((part) => isVisual(part) || part.kind === 'columns')
  let left = Math.max(0, spare)
  let { y } = box
  const pieces = parts.flatMap((part, index) => {
    const wanted =
      part.kind === 'table'
        ? needs[index]! * 0.8
        : part.kind === 'figures'
          ? needs[index]! * 0.65
          : index === parts.length - 1
            ? left
            : 0
    const extra =
      takers.length > 0 ? (takers.includes(part) ? Math.max(0, spare) / takers.length : 0) : Math.min(left, wanted)
    left -= extra
    const own = { ...box, y, h: needs[index]! + extra }
    // Figures that are alone stand a little above the middle.
    if (part.kind === 'figures' && parts.length === 1) own.y += left * 0.4
    y += own.h + gap
    return piecesOf(part, own, sizing)
  })
  return { pieces, excess: Math.max(0, -spare) }
}

function split(box: Box, shares: number[], scale: number): Box[] {
  const room = box.w - GAP * scale * (shares.length - 1)
  const total = shares.reduce((sum, share) => sum + share)
  let { x } = box
  return shares.map((share) => {
    const own = { ...box, x, w: (room * share) / total }
    x += own.w + GAP * scale
    return own
  })
}

/** Both sides together. */
export function paddingOf({ panel }: Extract<Leaf, { kind: 'text' }>, scale: number): Size {
  const h = panel ? 2 * PANEL.inset * scale : 0
  return { w: panel === 'roomy' ? 2 * h : h, h }
}

function needOf(part: Leaf | Row, w: number, sizing: Sizing): number {
  const { points, scale } = sizing
  const box = { x: 0, y: 0, w, h: 0 }
  switch (part.kind) {
    case 'text': {
      const padding = paddingOf(part, scale)
      return heightOfLines(part.lines, points, w - padding.w) + padding.h
    }
    case 'table':
      return tableOf(part.table, w, sizing).heights.reduce((sum, height) => sum + height)
    case 'figures':
      return figuresOf(part.figures, box, sizing).need
    case 'columns':
      return Math.max(
        ...split(box, part.shares, scale).map((each, index) => stacked(part.columns[index]!, each, sizing).excess),
      )
    default:
      return LEAST_VISUAL * scale
  }
}

function piecesOf(part: Leaf | Row, box: Box, sizing: Sizing): Piece[] {
  const { points, scale } = sizing
  switch (part.kind) {
    case 'text': {
      // A few lines spread out, so that they do not huddle at the top.
      const padding = paddingOf(part, scale)
      const at = (gap: number): number => heightOfLines(part.lines, points, box.w - padding.w, gap)
      const gap = ((box.h - padding.h) * 0.9 - at(0)) / (at(1) - at(0) || 1)
      return [{ ...part, box, points, gap: Math.max(LEAST_GAP, Math.min(MOST_GAP, gap)) }]
    }
    case 'table': {
      const { heights, ...rest } = tableOf(part.table, box.w, sizing)
      const extra = (box.h - heights.reduce((sum, height) => sum + height)) / heights.length
      return [{ ...part, ...rest, box, heights: heights.map((height) => height + extra) }]
    }
    case 'figures':
      return figuresOf(part.figures, box, sizing).pieces
    case 'columns':
      return split(box, part.shares, scale).flatMap((each, index) => stacked(part.columns[index]!, each, sizing).pieces)
    default:
      return [{ ...part, box, points: (box.w > 400 * scale ? 14 : 12) * scale }]
  }
}

function tableOf(
  table: TableBlock,
  width: number,
  { points: body, scale, spare }: Sizing,
): { points: number; widths: number[]; heights: number[]; isTooWide: boolean } {
  const padding = 2 * CELL_PADDING.w * scale
  // A number or a word must not break, so each column first gets the room for its longest.
  const words = table.align.map((_, column) =>
    Math.min(
      12,
      Math.max(
        2,
        ...table.rows.flatMap((row) =>
          plain(row[column]!)
            .split(/[\s\u2E80-\uFFEF]/)
            .map((word) => emsOf(word) * spare),
        ),
      ),
    ),
  )
  const unbroken = (width - padding * words.length) / words.reduce((sum, ems) => sum + ems)
  const points = Math.max(12 * scale, Math.floor(Math.min(body * 0.8, unbroken)))
  const least = words.map((ems) => ems * points + padding)
  const wanted = sharesOf(table).map((share, column) => Math.max(0, share * width - least[column]!))
  const [leastSum = 0, wantedSum] = [least, wanted].map((each) => each.reduce((sum, one) => sum + one))
  const widths = least.map((own, column) =>
    leastSum >= width ? (own * width) / leastSum : own + ((width - leastSum) * wanted[column]!) / wantedSum!,
  )
  const heights = table.rows.map(
    (cells, row) =>
      2 * CELL_PADDING.h * scale +
      Math.max(...cells.map((cell, column) => heightOf(cell, points, widths[column]! - padding, row === 0))),
  )
  return { points, widths, heights, isTooWide: leastSum > width * spare }
}

function figuresOf(
  figures: Figure[],
  box: Box,
  { points: body, scale, spare }: Sizing,
): { need: number; pieces: Piece[] } {
  const fitsOneRow = figures.length <= 3 || (figures.length === 4 && box.w > 560 * scale)
  const across = fitsOneRow ? figures.length : Math.ceil(figures.length / 2)
  const columns = split(
    box,
    Array.from({ length: across }, () => 1),
    scale,
  )
  const width = columns[0]!.w - PANEL.inset * scale
  const widest =
    Math.max(
      ...figures.map(({ value }) =>
        value.reduce((sum, { text, isUnit }) => sum + emsOf(text) * (isUnit ? UNIT_SHARE : 1), 0),
      ),
    ) * spare
  const valuePoints = Math.max(body, Math.floor(Math.min(body * 2.4, width / widest)))
  const points = Math.max(13 * scale, Math.round(body * 0.82))
  const content = Math.max(
    ...figures.map(({ lines }) =>
      lines.reduce((sum, line) => sum + heightOf(line, points, width) + points * LEAST_GAP, valuePoints * 1.2),
    ),
  )
  const rows = fitsOneRow ? 1 : 2
  const gaps = (rows - 1) * GAP * scale
  const h = (box.h - gaps) / rows
  const pieces = figures.map((figure, index): Piece => {
    const own = { ...columns[index % across]!, y: box.y + Math.floor(index / across) * (h + gaps), h }
    return { kind: 'figure', figure, box: own, points, valuePoints, top: Math.max(0, (h - content) / 2) }
  })
  return { need: rows * (content + 1.5 * PANEL.inset * scale) + gaps, pieces }
}
