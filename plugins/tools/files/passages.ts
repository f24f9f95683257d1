import type { DocumentCell, DocumentText, Passage } from '#sdk'

export const PASSAGE_CHARS = 30_000
/** Only one place that is very long by itself gets this far. */
const MAX_CHARS = 80_000

/** A document as `place<tab>text`, under what it holds and over how to go on. */
export function shownPassages(
  { format, storedAs = format, outline, passages, gaps, next, pictures = [] }: DocumentText,
  maxChars = MAX_CHARS,
): string {
  const body = passages
    .flatMap((passage, index) => [...chartHeading(passage, passages[index - 1]), shownPassage(passage)])
    .join('\n')
  const cut = body.length - maxChars
  return [
    `[${storedAs}: ${outline}]`,
    body.slice(0, maxChars).toWellFormed() || '[There is no text here.]',
    ...(cut > 0 ? [`[${cut} more characters of ${passages.at(-1)!.place} are not shown.]`] : []),
    ...(pictures.length > 0 ? [`[Below, in this order: ${pictures.map(({ name }) => name).join(', ')}.]`] : []),
    ...gaps.map((gap) => `[${gap}]`),
    ...(next ? [`[More follows. Continue with part ${JSON.stringify(next)}.]`] : []),
  ].join('\n')
}

function chartHeading({ place, chart, row }: Passage, before: Passage | undefined): string[] {
  if (!chart || before?.row?.table === row?.table) return []
  const { kind, title, axis } = chart
  return [`${place}\t(${kind} chart${title ? `: ${title}` : ''}${axis ? `; value axis: ${axis}` : ''})`]
}

function shownPassage({ place, text, label, level, item, note, row }: Passage): string {
  const indent = level ? `${'#'.repeat(level)} ` : item ? '  '.repeat(item - 1) : ''
  const mark = indent + (label ? `${label} ` : item && !level ? '- ' : '')
  const cells = row?.cells
    .slice(0, row.cells.findLastIndex(({ merged, text }) => merged !== 'left' || text) + 1)
    .filter((cell) => !cell.address || cell.text || cell.formula)
    .map(shownCell)
  return `${place}\t${note ? `(${note}) ` : ''}${cells ? `| ${cells.join(' | ')} |` : mark + text}`
}

function shownCell({ address, text, formula, merged }: DocumentCell): string {
  if (merged && !address) return `(merged ${merged})`
  const shown = text.replaceAll('|', '\\|').replaceAll(/\r?\n/g, '\\n')
  return `${address ? `${address}: ` : ''}${shown}${formula ? ` {=${formula}}` : ''}`
}
