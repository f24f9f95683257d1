import type { DocumentCell, DocumentQuery, DocumentText, Passage } from '#sdk'
import { BridleError } from '#sdk/errors'

export type Unit = 'page' | 'slide' | 'paragraph' | 'line' | 'picture'
export type Content = Omit<Passage, 'place'>

const UNIT_NAMES: Record<Unit, string> = {
  page: 'pages?|pp?\\.?|页',
  slide: 'slides?|pages?|页|张',
  paragraph: 'paragraphs?|段',
  line: 'lines?|行',
  picture: 'pictures?|图片?',
}
/** About what an address and its separators add to each cell that is shown. */
const CELL_CHARS = 10

export function counted(count: number, unit: string): string {
  return `${count} ${unit}${count === 1 ? '' : 's'}`
}

/** The first few, so that a message stays short. */
export function listed(names: (string | number)[], most = 20): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')
}

export function noPart(part: string, outline: string, example: string): BridleError {
  return new BridleError(
    'DOCUMENT_NO_PART',
    `has no "${part}". It has ${outline}. Ask for a part such as "${example}".`,
  )
}

/** The first and last number that `page 3`, `3-5`, `pages 3–` or `第3页` names. */
export function spanOf(part: string | undefined, unit: Unit, count: number): [number, number] {
  if (!part?.trim()) return [1, count]
  const numbers = part.normalize('NFKC').replaceAll(new RegExp(`${UNIT_NAMES[unit]}|第|\\s`, 'gi'), '')
  const [, from, dash, to] = /^(\d+)(?:([-–—~至到])(\d*))?$/.exec(numbers) ?? []
  const first = Number(from)
  const last = Math.min(dash ? Number(to || count) : first, count)
  if (first >= 1 && first <= last) return [first, last]
  throw noPart(part, counted(count, unit), `${unit} 1-${Math.min(count, 3) || 1}`)
}

export function sizeOf({ place, text, row }: Passage): number {
  const cells = row?.cells.reduce((sum, cell) => sum + CELL_CHARS + (cell.formula?.length ?? 0), 0) ?? 0
  return place.length + text.length + cells + CELL_CHARS
}

/** The places that a query names. `at` is not asked for any other. */
export async function collect(
  unit: Unit,
  count: number,
  { part, maxChars = Infinity }: DocumentQuery,
  at: (number: number) => Content[] | Promise<Content[]>,
): Promise<Pick<DocumentText, 'outline' | 'passages' | 'next'>> {
  const [first, last] = spanOf(part, unit, count)
  const found = { outline: counted(count, unit), passages: [] as Passage[] }
  let chars = 0
  for (let number = first; number <= last; number++) {
    if (chars >= maxChars) return { ...found, next: `${unit} ${number}-${last}` }
    for (const content of await at(number)) {
      const passage = { place: `${unit} ${number}`, ...content }
      found.passages.push(passage)
      chars += sizeOf(passage)
    }
  }
  return found
}

export function rowOf(table: string, cells: DocumentCell[]): Content {
  return { text: cells.map(({ text }) => text).join(' | '), row: { table, cells } }
}

/** Cells that a merged one covers. */
export function covered(merged: DocumentCell['merged'], count = 1): DocumentCell[] {
  return Array.from({ length: count }, () => ({ text: '', merged }))
}

export function labelled({ label, text }: Content): string {
  return [label, text].filter(Boolean).join(' ')
}
