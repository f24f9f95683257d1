import type { Passage } from '#sdk'
import { patternOf, type Stated } from './deliverable.ts'
import { agreement, type Figure, figuresIn, plain } from './figures.ts'
import type { Check } from './report.ts'

const EVIDENCE_CHARS = 160
const LISTED_FIGURES = 8
const QUOTED = /["“「『](.{2,}?)["”」』]/g

type Found = Pick<Figure, 'text' | 'value' | 'percent'> & { around: string }

function excerpt(text: string, at: number): string {
  const start = Math.max(at - EVIDENCE_CHARS / 2, 0)
  return text
    .slice(start, start + EVIDENCE_CHARS)
    .replaceAll(/\s+/g, ' ')
    .toWellFormed()
}

/** A cell counts as it is shown and as it is stored, which may have more digits. */
function figuresOf({ text: whole, row }: Passage): Found[] {
  return (row?.cells ?? [{ text: whole, value: undefined }]).flatMap(({ text: raw, value }) => {
    const text = plain(raw)
    const shown = figuresIn(text).map((figure) => ({
      ...figure,
      around: row ? excerpt(whole, whole.indexOf(raw)) : excerpt(text, figure.start),
    }))
    const [only] = shown
    return value === undefined || !only || shown.length > 1
      ? shown
      : [only, { ...only, value: only.percent ? value * 100 : value }]
  })
}

function checkQuotation(subject: string, passages: Passage[]): Check {
  const text = plain(passages.map((passage) => passage.text).join('\n'))
  const at = text.search(patternOf(subject.replace(/[.。,，]$/, '')))
  return at < 0
    ? { kind: 'quotation', subject, fault: 'These words are not at that place.' }
    : { kind: 'quotation', subject, evidence: excerpt(text, at) }
}

function checkFigure(subject: string, figure: Stated, found: Found[]): Check {
  const match =
    found.find((each) => agreement(figure, each) === 'exact') ?? found.find((each) => agreement(figure, each))
  if (match)
    return {
      kind: 'figure',
      subject,
      evidence: match.around,
      rounded: agreement(figure, match) === 'rounded' || undefined,
      unsigned: (match.value < 0 && figure.value > 0) || undefined,
    }
  const nearest = found.toSorted((a, b) => Math.abs(a.value - figure.value) - Math.abs(b.value - figure.value))
  const others = [...new Set(nearest.map(({ text }) => text))].slice(0, LISTED_FIGURES).join('; ')
  return {
    kind: 'figure',
    subject,
    evidence: nearest[0]?.around,
    fault: `${figure.text} is not at that place, which has ${others || 'no figure'}.`,
  }
}

/** Each figure in the cited words, and what they quote. Words with neither are a quotation as a whole. */
export function checkCitation(text: string, occurrences: Stated[][], passages: Passage[]): Check[] {
  const [figures = []] = occurrences
  const quoted = [...text.matchAll(QUOTED)].map(([, words]) => words!)
  const found = passages.flatMap(figuresOf)
  const ofFigures = figures.map((figure, index) => {
    const check = checkFigure(figures.length > 1 ? `${figure.text} · ${text}` : text, figure, found)
    for (const occurrence of occurrences)
      if (occurrence[index] && occurrence[index].settled !== 'failed')
        occurrence[index].settled = check.fault ? 'failed' : 'passed'
    return check
  })
  return [
    ...ofFigures,
    ...(figures.length + quoted.length > 0 ? quoted : [text]).map((words) => checkQuotation(words, passages)),
  ]
}
