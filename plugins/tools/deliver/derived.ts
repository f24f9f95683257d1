// Figures that are worked out from others.
import { isClose, type Quantity, verdictOn } from './agreement.ts'
import { valueOf } from './figures.ts'
import { nameOf, type Placed } from './lines.ts'
import type { Outcome, Outcomes } from './outcomes.ts'
import type { Check, Derivation } from './report.ts'
import { areAlike, isShare, type Measure, PERCENT, POINTS } from './units.ts'
import { isEarlier, signsOf } from './wording.ts'

const SHOWN_PARTS = 12

/** `sign` is -1 for a part of a sum that is taken away. */
export type Part = { figure: Placed; sign?: number }

const sumOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0)
const added = (names: string[]): string =>
  names.slice(0, SHOWN_PARTS).join(' + ') + (names.length > SHOWN_PARTS ? ' + …' : '')

const FORMULAS: Record<Derivation, { parts?: number; of(values: number[]): number; shown(names: string[]): string }> = {
  sum: { of: sumOf, shown: added },
  average: { of: (values) => sumOf(values) / values.length, shown: (names) => `(${added(names)}) ÷ ${names.length}` },
  difference: { parts: 2, of: ([a, b]) => a! - b!, shown: ([a, b]) => `${a} − ${b}` },
  growth: { parts: 2, of: ([a, b]) => (a! - b!) / Math.abs(b!), shown: ([a, b]) => `(${a} − ${b}) ÷ ${b}` },
  share: { parts: 2, of: ([a, b]) => a! / b!, shown: ([a, b]) => `${a} ÷ ${b}` },
}

function measureOf(kind: Derivation, stated: Placed, parts: Placed[]): Measure {
  if (kind === 'growth' || kind === 'share') return { scale: 1, unit: PERCENT, words: '%' }
  const { measure } = parts.find((part) => part.measure.unit) ?? parts[0]!
  const isInPoints = kind === 'difference' && isShare(measure.unit) && stated.measure.unit?.kinds[0] === 'points'
  return isInPoints ? { scale: 1, unit: POINTS, words: 'pp' } : measure
}

/** Whoever wrote it may have worked with the digits of its source. */
function finestValueOf(figure: Placed, outcomes: Outcomes): number {
  const { amount, exact = amount, measure } = outcomes.sourceOf(figure)
  const unit = measure.unit ?? figure.measure.unit
  const isComparable =
    Boolean(unit) === Boolean(figure.measure.unit) && isShare(measure.unit) === isShare(figure.measure.unit)
  return isComparable
    ? Math.sign(figure.amount) * Math.abs(valueOf({ amount: exact, measure: { ...measure, unit } }))
    : valueOf(figure)
}

/** A fall needs a minus sign, or a word that says so. Only a gap between two figures in a sentence needs neither. */
function goesTheOtherWay(kind: Derivation, stated: Placed, result: number): boolean {
  const { change, balance } = signsOf(stated)
  const direction = change || (kind === 'difference' ? Math.min(balance, 0) : balance)
  if (result >= 0) return result > 0 && direction < 0 && (kind === 'growth' || kind === 'difference')
  return direction > 0 || (direction === 0 && (kind !== 'difference' || stated.cell !== undefined))
}

/** What a calculation says of a figure. It records nothing. */
export function recompute(
  kind: Derivation,
  stated: Placed,
  parts: Part[],
  outcomes: Outcomes,
): { outcome: Outcome; check?: Omit<Check, 'subject'> } {
  const figures = parts.map(({ figure }) => figure)
  const unchecked = (reason: string): { outcome: Outcome } => ({ outcome: { kind: 'unchecked', reason } })
  const units = figures.map(({ measure }) => measure.unit)
  if (units.some((unit) => !areAlike(unit, units.find(Boolean)))) return unchecked('Its parts have different units.')

  const measure = measureOf(kind, stated, figures)
  const one = valueOf({ amount: 1, measure })
  const formula = FORMULAS[kind]
  const shown = formula.of(parts.map(({ figure, sign = 1 }) => sign * valueOf(figure))) / one
  if (!Number.isFinite(shown)) return unchecked('It would divide by zero.')
  const exact = formula.of(parts.map(({ figure, sign = 1 }) => sign * finestValueOf(figure, outcomes))) / one
  const result: Quantity = { amount: shown, exact, measure, doubt: figures.find(({ doubt }) => doubt)?.doubt }

  // Parts with no source may have been rounded, unless they are whole numbers.
  const loose = figures.filter((figure) => outcomes.of(figure)?.kind !== 'passed' && !outcomes.sources.has(figure))
  const isSum = kind === 'sum' || kind === 'difference'
  const roundings = loose.map((figure) =>
    isSum && figure.slack < 0.5 ? valueOf({ ...figure, amount: figure.slack }) : 0,
  )
  const verdict = verdictOn(
    { ...stated, slack: stated.slack + sumOf(roundings) / valueOf({ ...stated, amount: 1 }) },
    result,
  )
  if (verdict.kind === 'unchecked') return unchecked(verdict.reason)

  const terms = formula.shown(parts.map(({ figure, sign = 1 }) => (sign < 0 ? '−' : '') + figure.text))
  const value = `${Number(shown.toPrecision(isSum ? 15 : 5))}${measure.words && !/^\W$/.test(measure.words) ? ' ' : ''}${measure.words}`
  const isTurned = goesTheOtherWay(kind, stated, shown)
  const fault =
    verdict.kind === 'different' || isTurned ? `It says ${nameOf(stated)}, and ${terms} is ${value}.` : undefined
  return {
    outcome: { kind: fault ? 'failed' : loose.length > 0 ? 'consistent' : 'passed' },
    check: {
      kind: kind === 'sum' ? 'total' : 'derived',
      evidence: `${terms} = ${value}`,
      rounded: (isSum && !fault && verdict.kind === 'rounded') || undefined,
      fault,
    },
  }
}

/** Its parts have to be figures that have passed or stand at a cited place, so that none can be made up to fit. */
export function checkDerived(
  { text, kind, of }: { text: string; kind: Derivation; of: number[] },
  occurrences: Placed[][],
  outcomes: Outcomes,
): Check[] {
  const fail = (fault: string): Check[] => [{ kind: kind === 'sum' ? 'total' : 'derived', subject: text, fault }]
  const stated = occurrences.map((figures) => figures.filter(({ isIdiom }) => !isIdiom))
  if (stated[0]?.length !== 1) return fail('Give words of the deliverable that hold the result and no other figure.')
  const { parts: count } = FORMULAS[kind]
  if (count ? of.length !== count : of.length < 2)
    return fail(
      'Give the figures that it is worked out from: new and old, a part and its whole, or all that are added.',
    )

  const free = [...outcomes.passed(), ...outcomes.unusedSources()].filter((figure) => !stated.flat().includes(figure))
  const parts: Part[] = []
  for (const value of of) {
    const isIt = (figure: Placed): boolean =>
      [figure.amount, figure.exact ?? figure.amount, valueOf(figure)].some((each) =>
        isClose(Math.abs(each), Math.abs(value)),
      )
    const index = free.findIndex(isIt)
    if (index < 0) return fail(`Its part ${value} is not among the checked figures, nor at a cited place. Cite it.`)
    const [figure] = free.splice(index, 1) as [Placed]
    parts.push({ figure, sign: value < 0 && figure.amount > 0 ? -1 : 1 })
  }
  const [now, old] = parts.map(({ figure }) => outcomes.sourceOf(figure)) as [Placed, Placed]
  const isBackwards = kind === 'growth' && now.line === old.line && isEarlier(now, old)
  const checks = stated.flatMap(([figure]) => {
    if (isBackwards) {
      const reason = `It is worked out backwards, from ${old.columnHeading} to ${now.columnHeading}.`
      return (outcomes.add(figure!, { kind: 'unchecked', reason }), [])
    }
    const { outcome, check } = recompute(kind, figure!, parts, outcomes)
    outcomes.add(figure!, outcome)
    return check ? { ...check, subject: text } : []
  })
  return checks.find(({ fault }) => fault) ? checks.filter(({ fault }) => fault).slice(0, 1) : checks.slice(0, 1)
}
