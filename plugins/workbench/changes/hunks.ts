import { createHash } from 'node:crypto'
import { diffArrays } from 'diff'

/** Lines `from` up to `to`, counted from 0. */
export type Span = [from: number, to: number]

export interface Hunk {
  /** The same for as long as the same old lines are replaced by the same new ones. */
  id: string
  before: Span
  after: Span
}

const DIFF_TIMEOUT_MS = 300
/** Changes that are no further apart are one hunk: a blank line or a brace between them is a match by chance. */
const MAX_GAP_LINES = 2
const BOM = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?/

/** Each with its ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []
}

/** Nothing if the texts differ too much to compare in time. */
export function hunksOf(path: string, before: string[], after: string[]): Hunk[] | undefined {
  return editsOf(before, after, MAX_GAP_LINES)?.map((edit) => {
    const content = JSON.stringify([path, edit.before, before.slice(...edit.before), after.slice(...edit.after)])
    return { ...edit, id: createHash('sha256').update(content).digest('base64url').slice(0, 16) }
  })
}

/** Finds spans of `then` in `now`. One that has been edited since is not found. */
export function createLocator(then: string[], now: string[]): (span: Span) => Span | undefined {
  const edits = editsOf(then, now, 0)
  return ([from, to]) => {
    // Where lines were only removed, an edit that so much as touches the place leaves it in doubt.
    const reach = from === to ? 1 : 0
    if (!edits || edits.some(({ before }) => before[0] < to + reach && before[1] > from - reach)) return undefined
    const last = edits.findLast(({ before }) => before[1] <= from)
    const shift = last ? last.after[1] - last.before[1] : 0
    return [from + shift, to + shift]
  }
}

/** Replaces lines of `target` by lines of `source` without decoding either, so that no other byte can change. */
export function spliceLines(target: Uint8Array, span: Span, source: Uint8Array, sourceSpan: Span): Buffer {
  const [kept, taken] = [lineStarts(target), lineStarts(source)]
  return Buffer.concat([
    target.subarray(0, kept[span[0]]),
    source.subarray(taken[sourceSpan[0]], taken[sourceSpan[1]]),
    target.subarray(kept[span[1]]),
  ])
}

/** The offset of each line, and of the end. Only UTF-16 has the byte of a line break inside other characters. */
function lineStarts(bytes: Uint8Array): number[] {
  const bom = BOM.exec(String.fromCharCode(...bytes.subarray(0, 3)))![0]
  const width = bom.length === 2 ? 2 : 1
  const body = Buffer.from(bytes.subarray(bom.length, bytes.length - (bytes.length % width)))
  if (bom === '\xfe\xff') body.swap16()
  const starts = [bom.length]
  for (const line of linesOf(body.toString(width === 2 ? 'utf16le' : 'latin1')))
    starts.push(starts.at(-1)! + line.length * width)
  return starts
}

function editsOf(before: string[], after: string[], maxGap: number): Omit<Hunk, 'id'>[] | undefined {
  const parts = diffArrays(before, after, { timeout: DIFF_TIMEOUT_MS })
  if (!parts) return undefined
  const edits: Omit<Hunk, 'id'>[] = []
  let [old, fresh] = [0, 0]
  for (const { added, removed, count } of parts) {
    const last = edits.at(-1)
    const changed = added || removed
    if (changed && (!last || old - last.before[1] > maxGap)) edits.push({ before: [old, old], after: [fresh, fresh] })
    if (!added) old += count
    if (!removed) fresh += count
    if (!changed) continue
    edits.at(-1)!.before[1] = old
    edits.at(-1)!.after[1] = fresh
  }
  return edits
}
