// Whether a figure says what its source, or a calculation, says.
import { valueOf } from './figures.ts'
import type { Placed } from './lines.ts'
import { areAlike, COUNT, isShare } from './units.ts'
import { leewayOf } from './wording.ts'

export type Quantity = Pick<Placed, 'amount' | 'exact' | 'measure' | 'doubt'>

type Closeness = 'exact' | 'rounded' | 'different'

export type Verdict =
  | { kind: Closeness }
  /** The digits agree, and what they count cannot be settled. */
  | { kind: 'unchecked'; reason: string }

/** By which a figure may be off where its scale is in doubt. */
const SCALE_STEPS = [0, 2, 3, 4, 6, 8].flatMap((power) => [10 ** power, 10 ** -power])

export function isClose(a: number, b: number, slack = 0): boolean {
  return Math.abs(a - b) <= slack + 1e-9 * Math.max(Math.abs(a), Math.abs(b))
}

function closeness(stated: Placed, factor: number, value: number): Closeness {
  if (stated.amount < 0 && value > 0) return 'different'
  const [own, given] = [Math.abs(stated.amount) * factor, Math.abs(value)]
  if (isClose(own, given)) return 'exact'
  const [below, above] = leewayOf(stated)
  return isClose(own, given, (given < own ? below : above) * factor) ? 'rounded' : 'different'
}

/** A fall may be written without its sign. A figure may be rounder than its source, and never finer. */
export function verdictOn(stated: Placed, source: Quantity): Verdict {
  const [own, other] = [stated.measure, source.measure]
  const amounts = source.exact === undefined ? [source.amount] : [source.amount, source.exact]
  const best = (factor: number, sourceFactor: number): Closeness => {
    const kinds = amounts.map((amount) => closeness(stated, factor, amount * sourceFactor))
    return kinds.find((kind) => kind === 'exact') ?? kinds.find((kind) => kind === 'rounded') ?? 'different'
  }
  const doubt = source.doubt ?? stated.doubt
  if (doubt)
    return SCALE_STEPS.some((step) => best(1, step) !== 'different')
      ? { kind: 'unchecked', reason: doubt }
      : { kind: 'different' }
  if (!areAlike(own.unit, other.unit) || !areAlike(own.per, other.per)) return { kind: 'different' }

  // Without both units there is nothing to convert, except that 0.5 is 50%.
  const converts = (own.unit && other.unit) || isShare(own.unit) || isShare(other.unit)
  const [factor, sourceFactor] = [own, other].map((measure) =>
    converts ? valueOf({ amount: 1, measure }) : (measure.scale ?? 1),
  )
  const kind = best(factor!, sourceFactor! * (own.per && other.per ? own.per.factor / other.per.factor : 1))
  const addsUnit = own.unit && !other.unit && own.unit !== COUNT && !isShare(own.unit)
  if (kind !== 'different' && !addsUnit) return { kind }
  const hasSameDigits = best(1, 1) !== 'different'
  if (kind !== 'different' || (hasSameDigits && other.scale === undefined))
    return { kind: 'unchecked', reason: 'Its source has these digits, and does not give the unit.' }
  if (hasSameDigits && own.scale === undefined)
    return { kind: 'unchecked', reason: `It has no unit, and its source is in ${other.words.replace(/^in /i, '')}.` }
  return { kind: 'different' }
}
