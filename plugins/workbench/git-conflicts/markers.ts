// The conflicts that git has marked in a text.

/** The lines of its markers, counted from 1. */
export interface Conflict {
  start: number
  /** The `|||||||` of the styles diff3 and zdiff3. */
  base?: number
  middle: number
  end: number
}

export type Choice = 'ours' | 'theirs' | 'both'

const MARKER = /^(?:(<{7,}|\|{7,}|>{7,})(?: |$)|(={7,})$)/

/** Markers of another length than the opening one are text, as are those of a conflict within a conflict's base. */
export function findConflicts(lines: readonly string[]): Conflict[] {
  const found: Conflict[] = []
  let open: (Partial<Conflict> & { start: number; size: number }) | undefined
  for (const [index, text] of lines.entries()) {
    const match = MARKER.exec(text)
    const marker = match?.[1] ?? match?.[2]
    if (!marker) continue
    const line = index + 1
    if (marker[0] === '<' && marker.length <= (open?.size ?? Infinity)) open = { start: line, size: marker.length }
    else if (marker.length !== open?.size) continue
    else if (marker[0] === '|' && !open.middle) open.base ??= line
    else if (marker[0] === '=') open.middle ??= line
    else if (marker[0] === '>' && open.middle) {
      found.push({ start: open.start, base: open.base, middle: open.middle, end: line })
      open = undefined
    }
  }
  return found
}

/** The lines that take the conflict's place. */
export function resolution(lines: readonly string[], { start, base, middle, end }: Conflict, choice: Choice): string[] {
  const ours = choice === 'theirs' ? [] : lines.slice(start, (base ?? middle) - 1)
  return choice === 'ours' ? ours : [...ours, ...lines.slice(middle, end - 1)]
}
