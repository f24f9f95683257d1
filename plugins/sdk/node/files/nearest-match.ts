import { distance } from 'fastest-levenshtein'

const MAX_LINES_SEARCHED = 50_000
const MAX_LINES_SHOWN = 30
const MAX_COMPARED_CHARS = 200
const MAX_SHOWN_CHARS = 500
const MIN_LIKENESS = 0.5

/** Shows the lines that most resemble a text that was not found, so that the next try can copy them. */
export function describeNearestMatch(text: string, search: string): string {
  const lines = text.split('\n', MAX_LINES_SEARCHED)
  const wanted = search.trim().split('\n', MAX_LINES_SHOWN).map(essence)
  const found = lines.map(essence)
  const probes = [...wanted.entries()].toSorted(([, a], [, b]) => b.length - a.length).slice(0, 3)

  let best = { start: 0, score: 0 }
  for (let start = 0; start < lines.length; start++) {
    const total = probes.reduce((sum, [offset, line]) => sum + likeness(line, found[start + offset] ?? ''), 0)
    if (total / probes.length > best.score) best = { start, score: total / probes.length }
  }
  if (best.score < MIN_LIKENESS) return 'Nothing in it comes close. Read the file again.'

  const shown = lines
    .slice(best.start, best.start + wanted.length)
    .map((line, offset) => `${best.start + offset + 1}\t${line.slice(0, MAX_SHOWN_CHARS)}`)
  return `The nearest match is below. Copy it exactly, with its quotes and spaces.\n${shown.join('\n')}`
}

/** A line without the differences that are easy to miss: spaces, kinds of quote and full-width forms. */
function essence(line: string): string {
  return line
    .slice(0, MAX_COMPARED_CHARS)
    .normalize('NFKC')
    .replaceAll(/\s/g, '')
    .replaceAll(/['`‘’“”]/g, '"')
}

function likeness(wanted: string, found: string): number {
  if (wanted === '' || found === '') return 0
  if (found.includes(wanted)) return found === wanted ? 1 : 0.95
  const longer = Math.max(wanted.length, found.length)
  if (Math.min(wanted.length, found.length) < longer * MIN_LIKENESS) return 0
  return 1 - distance(wanted, found) / longer
}
