const CONTEXT_LINES = 2
const MAX_LINES = 8
const MAX_LINE_CHARS = 160

/** One hunk of a unified diff, from the first line that differs. It stays short whatever the texts. */
export function shortDiff(before: string, after: string): string {
  const [old, now] = [before.split('\n'), after.split('\n')]
  const shorter = Math.min(old.length, now.length)
  let start = 0
  while (start < shorter && old[start] === now[start]) start++
  let common = 0
  while (common < shorter - start && old.at(-1 - common) === now.at(-1 - common)) common++

  const context = old.slice(Math.max(start - CONTEXT_LINES, 0), start)
  const [removed, added] = [old.slice(start, old.length - common), now.slice(start, now.length - common)]
  const column = firstDifference(removed[0] ?? '', added[0] ?? '')
  const from = column < MAX_LINE_CHARS ? 0 : column - MAX_LINE_CHARS / 2
  const signed = (sign: string, lines: string[]): string[] =>
    lines.slice(0, MAX_LINES).map((line, index) => sign + excerpt(line, index === 0 ? from : 0))
  const range = (lines: string[]): string =>
    `${start - context.length + 1},${context.length + Math.min(lines.length, MAX_LINES)}`
  const hidden = Math.max(removed.length, added.length) - MAX_LINES

  return [
    `@@ -${range(removed)} +${range(added)} @@`,
    ...context.map((line) => ` ${excerpt(line, 0)}`),
    ...signed('-', removed),
    ...signed('+', added),
    ...(hidden > 0 ? [`\\ ${hidden} more lines`] : []),
  ].join('\n')
}

function firstDifference(a: string, b: string): number {
  let index = 0
  while (index < a.length && a[index] === b[index]) index++
  return index
}

function excerpt(line: string, from: number): string {
  const to = from + MAX_LINE_CHARS
  return `${from > 0 ? '…' : ''}${line.slice(from, to).toWellFormed()}${to < line.length ? '…' : ''}`
}
