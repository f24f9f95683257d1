export type DiffLine =
  | { kind: 'hunk' | 'note'; text: string }
  | { kind: 'added' | 'removed' | 'context'; text: string; before?: number; after?: number }

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/

/** The lines of a unified diff with their numbers, without file headers. A patch that was cut short still reads. */
export function diffLines(patch: string): DiffLine[] {
  const lines: DiffLine[] = []
  let [before, after, beforeEnd, afterEnd] = [0, 0, 0, 0]
  for (const line of patch.replace(/\n$/, '').split(/\r?\n/)) {
    const header = HUNK_HEADER.exec(line)
    const text = line.slice(1)
    if (header) {
      before = Number(header[1])
      after = Number(header[3])
      beforeEnd = before + Number(header[2] ?? 1)
      afterEnd = after + Number(header[4] ?? 1)
      lines.push({ kind: 'hunk', text: header[0] })
    } else if (line.startsWith('\\')) lines.push({ kind: 'note', text: text.trim() })
    else if (before >= beforeEnd && after >= afterEnd) continue
    else if (line.startsWith('+')) lines.push({ kind: 'added', text, after: after++ })
    else if (line.startsWith('-')) lines.push({ kind: 'removed', text, before: before++ })
    else if (line.startsWith(' ')) lines.push({ kind: 'context', text, before: before++, after: after++ })
    else lines.push({ kind: 'note', text: line })
  }
  return lines
}
