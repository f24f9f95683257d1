export const MAX_PASSAGE_CHARS = 100_000
export const CONTEXT_CHARS = 2000

/** A selection of text, with what stood around it. */
export interface Passage {
  before: string
  text: string
  after: string
}

/** How much of the passage's surroundings an occurrence at `start` still has. */
function likeness(document: string, start: number, { before, text, after }: Passage): number {
  let behind = 0
  while (behind < before.length && document[start - behind - 1] === before.at(-behind - 1)) behind++
  let ahead = 0
  while (ahead < after.length && document[start + text.length + ahead] === after[ahead]) ahead++
  return behind + ahead
}

/** Where the passage is now. Nothing if its text is gone, or if two places fit it equally well. */
export function locate(document: string, passage: Passage): number | undefined {
  let best: { start?: number; score: number } = { score: -1 }
  for (let start = document.indexOf(passage.text); start >= 0; start = document.indexOf(passage.text, start + 1)) {
    const score = likeness(document, start, passage)
    if (score >= best.score) best = { start: score > best.score ? start : undefined, score }
  }
  return best.start
}
