import { type Verdict, verdictOn } from './agreement.ts'
import { valueOf } from './figures.ts'
import { type Line, nameOf, type Placed, wordsAround } from './lines.ts'
import type { Outcomes } from './outcomes.ts'
import type { Check } from './report.ts'
import type { Cited } from './sources.ts'
import { mistakesLevel, otherHeadingNamed, signsOf } from './wording.ts'
import { excerpt, patternOf, plain, without } from './words.ts'

const EVIDENCE_MARGIN = 70
const LISTED_FIGURES = 8
const QUOTED = /["“「『](.{2,}?)["”」』]/g
const RANKS = ['exact', 'rounded', 'unchecked', 'turned', 'different']

function checkQuotation(subject: string, lines: Line[]): Check {
  const text = lines.map((line) => line.text).join('\n')
  const found = patternOf(subject.replace(/[.。,，]$/, '')).exec(without(plain(text), /~~[^~\n]+~~/g))
  if (!found) return { kind: 'quotation', subject, fault: 'These words are not at that place.' }
  let offset = 0
  const figures = lines.flatMap((line) => {
    const from = offset
    offset += line.text.length + 1
    return line.figures.map(({ start, end }) => ({ start: start + from, end: end + from }))
  })
  const span = { start: found.index, end: found.index + found[0].length }
  return { kind: 'quotation', subject, evidence: excerpt(text, span, EVIDENCE_MARGIN / 2, figures) }
}

/** Those in a row and a column of the same names, whichever way the table is turned. */
function namesakes({ labels }: Placed, among: Placed[]): Placed[] {
  if (labels.length === 0 || labels.includes('')) return []
  return among.filter((other) => labels.every((label) => other.labels.includes(label)))
}

/** With its sign, and with the row and the column that its words name. */
function verdictInContext(figure: Placed, source: Placed): Verdict | { kind: 'turned' } {
  const verdict = verdictOn(figure, figure.amount < 0 ? { ...source, amount: -Math.abs(source.amount) } : source)
  if (verdict.kind === 'different') return verdict
  const [own, other] = [signsOf(figure), signsOf(source)]
  const [isNegative, isSourceNegative] = [own, other].map(({ change, balance }) => change < 0 || balance < 0)
  if (own.change * other.change < 0 || own.balance * other.balance < 0 || (figure.amount < 0 && !isSourceNegative))
    return { kind: 'turned' }
  if (verdict.kind === 'unchecked') return verdict
  if (source.amount < 0 && !isNegative) return { kind: 'unchecked', reason: 'It is negative in its source.' }
  if (mistakesLevel(figure, source))
    return { kind: 'unchecked', reason: 'It is given as a change, and its source gives the level that was reached.' }
  const named = otherHeadingNamed(figure, source)
  if (!named) return verdict
  const place = [source.rowHeading, source.columnHeading].filter(Boolean).join(', ')
  return { kind: 'unchecked', reason: `Its words name ${named}, and its source has it under ${place}.` }
}

/** Nothing where it is left unchecked. */
function checkFigure(subject: string, figure: Placed, among: Placed[], outcomes: Outcomes): Check[] {
  const same = namesakes(figure, among)
  const distance = (other: Placed): number =>
    Math.min(Math.abs(valueOf(other) - valueOf(figure)), Math.abs(other.amount - figure.amount))
  const judged = (same.length > 0 ? same : among)
    .map((source) => ({ source, verdict: verdictInContext(figure, source) }))
    .toSorted(
      (a, b) =>
        RANKS.indexOf(a.verdict.kind) - RANKS.indexOf(b.verdict.kind) || distance(a.source) - distance(b.source),
    )
  const { source, verdict } = judged[0] ?? {}
  if (verdict?.kind === 'unchecked') return (outcomes.add(figure, verdict), [])

  const check: Check = {
    kind: 'figure',
    subject,
    evidence: source && wordsAround(source, EVIDENCE_MARGIN),
    unit: source && nameOf(source) !== source.text ? source.measure.words : undefined,
  }
  const fail = (fault: string): Check[] => (outcomes.add(figure, { kind: 'failed' }), [{ ...check, fault }])
  if (!source || verdict?.kind === 'different') {
    const others = [...new Set(judged.map((each) => nameOf(each.source)))].slice(0, LISTED_FIGURES).join('; ')
    return fail(`${nameOf(figure)} is not at that place, which has ${others || 'no figure'}.`)
  }
  if (verdict?.kind === 'turned') return fail(`${nameOf(figure)} goes the other way in its source.`)
  outcomes.add(figure, { kind: 'passed', source })
  const unsigned = source.amount < 0 && figure.amount > 0
  return [{ ...check, rounded: verdict?.kind === 'rounded' || undefined, unsigned: unsigned || undefined }]
}

/** Each figure in the cited words, and what they quote. Words with neither are a quotation as a whole. */
export function checkCitation(text: string, occurrences: Placed[][], cited: Cited, outcomes: Outcomes): Check[] {
  const quoted = [...text.matchAll(QUOTED)].map(([, words]) => words!)
  const isQuoted = (figure: Placed): boolean => quoted.some((words) => words.includes(figure.text))
  // The same words may stand under another heading elsewhere, so each place is checked for itself.
  const ofFigures = occurrences.flatMap((figures) => {
    const counted = figures.filter((figure) => !figure.isIdiom || (figures.length === 1 && !isQuoted(figure)))
    return counted.flatMap((figure) =>
      checkFigure(counted.length > 1 ? `${figure.text} · ${text}` : text, figure, cited.figures, outcomes),
    )
  })
  const hasFigures = occurrences.some(({ length }) => length > 0)
  return [
    ...new Map(ofFigures.map((check) => [JSON.stringify(check), check])).values(),
    ...(hasFigures || quoted.length > 0 ? quoted : [text]).map((words) => checkQuotation(words, cited.lines)),
  ]
}

/** Each figure of a table or a chart that has a namesake among these, and of which nothing has been said yet. */
export function checkByNames(rows: Line[], among: Placed[], outcomes: Outcomes): Check[] {
  return rows
    .flatMap(({ figures }) => figures)
    .filter((figure) => !outcomes.of(figure) && namesakes(figure, among).length > 0)
    .flatMap((figure) => {
      const { chart, row } = figure.line
      const subject = [chart?.title, row!.cells[0]!.text, figure.text].filter(Boolean).join(' · ')
      return checkFigure(subject, figure, among, outcomes)
    })
}
