import { diffArrays } from 'diff'

const DIFF_TIMEOUT_MS = 2000

/** Gives edited LF text the old text's line endings: each unchanged line its own, and a new line that of the one before. */
export function withLineEndingsOf(old: string, edited: string): string {
  if (!old.includes('\r')) return edited
  const endings = old.match(/\r\n|\r|\n/g)!
  const lines = edited.split('\n')
  const mixed = new Set(endings).size > 1
  const changes = mixed ? diffArrays(old.split(/\r\n|\r|\n/), lines, { timeout: DIFF_TIMEOUT_MS }) : undefined
  if (!changes) return lines.join(endings[0])

  let oldLine = 0
  let ending = endings[0]
  const chosen = changes.flatMap(({ added, removed, value }) => {
    const own = value.map(() => (ending = (added ? undefined : endings[oldLine++]) ?? ending))
    return removed ? [] : own
  })
  return lines.map((line, index) => (index < lines.length - 1 ? line + chosen[index] : line)).join('')
}
