// What takes one file's replacement back, also after other edits, and never at a place that only looks the same.
import type { StructuredPatch, StructuredPatchHunk } from 'diff'
import { applyPatch } from 'diff/lib/patch/apply.js'
import { structuredPatch } from 'diff/lib/patch/create.js'

export interface Reversal {
  patch: StructuredPatch
  /** For each hunk: how many places had its lines, and which of them it was. */
  twins: [count: number, index: number][]
}

/** Finds the numbers of the lines at which a hunk fits a text. */
function finderIn(text: string): (hunk: StructuredPatchHunk) => number[] {
  const lines = text.split('\n')
  const places = new Map<string, number[]>()
  for (const [index, line] of lines.entries()) if (!places.get(line)?.push(index)) places.set(line, [index])
  const known = new Map<string, number[]>()
  return (hunk) => {
    const wanted = hunk.lines.filter((line) => /^[ -]/.test(line)).map((line) => line.slice(1))
    const key = wanted.join('\n')
    if (!known.has(key)) {
      const counts = wanted.map((line) => places.get(line)?.length ?? 0)
      const rarest = counts.indexOf(Math.min(...counts))
      const starts = (places.get(wanted[rarest] ?? '') ?? []).map((index) => index - Math.max(rarest, 0))
      const fitting = starts.filter((start) => wanted.every((line, offset) => lines[start + offset] === line))
      known.set(
        key,
        fitting.map((start) => start + 1),
      )
    }
    return known.get(key)!
  }
}

export function reversalOf(before: string, after: string): Reversal {
  const patch = structuredPatch('', '', after, before, undefined, undefined, { context: 2 })
  const find = finderIn(after)
  return { patch, twins: patch.hunks.map((hunk) => [find(hunk).length, find(hunk).indexOf(hunk.oldStart)]) }
}

/** Nothing if the replaced lines were edited, or cannot be told from others. */
export function reverse(text: string, { patch, twins }: Reversal): string | undefined {
  const find = finderIn(text)
  if (patch.hunks.some((hunk, index) => find(hunk).length !== twins[index]![0])) return undefined
  const hunks = patch.hunks.map((hunk, index) => ({ ...hunk, oldStart: find(hunk)[twins[index]![1]] ?? hunk.oldStart }))
  const reversed = applyPatch(text, { ...patch, hunks }, { autoConvertLineEndings: false })
  return reversed === false ? undefined : reversed
}
