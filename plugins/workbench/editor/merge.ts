// Unsaved text and a change on disk, merged line by line.
import { diffArrays } from 'diff'
import { diff3MergeRegions, diffIndices, type IUnstableRegion } from 'node-diff3'

const DIFF_TIMEOUT_MS = 1000
/** The merge takes time by the square of its lines. Those that neither side changed do not count. */
const MAX_MERGED_LINES = 5000

/** The three texts differ only where both sides changed the same lines. There, each has its own version. */
export interface Merge {
  mine: string
  theirs: string
  /** The text on disk, with the overlaps as they were before either change. */
  base: string
  /** The first and the last line of each in `mine`, counted from 1. */
  overlaps: [first: number, last: number][]
}

/** Nothing if the texts differ too much to be merged in time. */
export function mergeTexts(base: string, mine: string, theirs: string): Merge | undefined {
  const folded = foldShared(linesOf(base), linesOf(mine), linesOf(theirs))
  if (!folded || Object.values(folded).some((pieces) => pieces.length > MAX_MERGED_LINES)) return undefined
  const merge: Merge = { mine: '', theirs: '', base: '', overlaps: [] }
  let [line, copied] = [1, 0]
  for (const region of diff3MergeRegions(folded.mine, folded.base, folded.theirs)) {
    const agreed = region.stable ? region.bufferContent : mergeNeighbours(region)
    const own = textOf(agreed ?? (region as IUnstableRegion<string>).aContent)
    const count = own.split('\n').length - 1
    if (!agreed && !region.stable) {
      merge.overlaps.push([line, line + Math.max(count - 1, 0)])
      merge.base += textOf([...folded.theirs.slice(copied, region.bStart), ...region.oContent])
      merge.theirs += textOf(region.bContent)
      copied = region.bStart + region.bLength
    } else merge.theirs += own
    merge.mine += own
    line += count
  }
  merge.base += textOf(folded.theirs.slice(copied))
  return { ...merge, mine: merge.mine.slice(0, -1), theirs: merge.theirs.slice(0, -1), base: merge.base.slice(0, -1) }
}

/** The last line gets an ending too, so that adding a line after it does not change it. */
function linesOf(text: string): string[] {
  return text.split('\n').map((line) => `${line}\n`)
}

/** A piece is a label, a colon and text. The label keeps a folded stretch from matching anything but itself. */
function textOf(pieces: string[]): string {
  return pieces.map((piece) => piece.slice(piece.indexOf(':') + 1)).join('')
}

/** Makes one piece of each stretch that neither side changed, and one of every other line. */
function foldShared(
  base: string[],
  mine: string[],
  theirs: string[],
): Record<'base' | 'mine' | 'theirs', string[]> | undefined {
  const [inMine, inTheirs] = [placesIn(base, mine), placesIn(base, theirs)]
  if (!inMine || !inTheirs) return undefined
  const stretches: { base: number; mine: number; theirs: number; length: number }[] = []
  for (const [index, a] of inMine) {
    const b = inTheirs.get(index)
    if (b === undefined) continue
    const last = stretches.at(-1)
    if (last && [index - last.base, a - last.mine, b - last.theirs].every((gap) => gap === last.length)) last.length++
    else stretches.push({ base: index, mine: a, theirs: b, length: 1 })
  }

  function fold(lines: string[], side: 'base' | 'mine' | 'theirs'): string[] {
    const pieces: string[] = []
    let next = 0
    for (const [label, { [side]: start, length }] of stretches.entries()) {
      while (next < start) pieces.push(`:${lines[next++]}`)
      pieces.push(`${label}:${lines.slice(start, (next += length)).join('')}`)
    }
    return [...pieces, ...lines.slice(next).map((line) => `:${line}`)]
  }

  return { base: fold(base, 'base'), mine: fold(mine, 'mine'), theirs: fold(theirs, 'theirs') }
}

/** For each line that is still there, its new index by its old one. */
function placesIn(before: string[], after: string[]): Map<number, number> | undefined {
  const parts = diffArrays(before, after, { timeout: DIFF_TIMEOUT_MS })
  const places = new Map<number, number>()
  let [old, fresh] = [0, 0]
  for (const { added, removed, count } of parts ?? []) {
    if (added) fresh += count
    else if (removed) old += count
    else for (let left = count; left > 0; left--) places.set(old++, fresh++)
  }
  return parts && places
}

/** The library takes changes that only touch for a conflict. Nothing if they do overlap. */
function mergeNeighbours({ aContent, oContent, bContent }: IUnstableRegion<string>): string[] | undefined {
  if (textOf(aContent) === textOf(bContent)) return aContent
  const edits = [...diffIndices(oContent, aContent), ...diffIndices(oContent, bContent)]
    .map(({ buffer1: [from, length], buffer2Content: pieces }) => ({ from, to: from + length, pieces }))
    .sort((a, b) => a.from - b.from || a.to - b.to)
  let merged: string[] = []
  for (const [index, edit] of edits.entries()) {
    const last = edits[index - 1]
    if (last && edit.from < last.to) return undefined
    // New lines have no sure place beside others' new lines, nor beside lines that are gone.
    const touching = last?.to === edit.from ? [last, edit] : []
    const inserted = touching.filter(({ from, to }) => from === to).length
    if (inserted === 2 || (inserted === 1 && touching.some(({ pieces }) => pieces.length === 0))) return undefined
    merged = merged.concat(oContent.slice(last?.to ?? 0, edit.from), edit.pieces)
  }
  return merged.concat(oContent.slice(edits.at(-1)?.to))
}
