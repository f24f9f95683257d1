// Whether a figure says what its source, or a calculation, says.
import { type Figure, valueOf } from './figures.ts'
import type { Placed } from './lines.ts'
import { areAlike, COUNT, isShare } from './units.ts'
import { plain } from './words.ts'

export type Quantity = Pick<Placed, 'amount' | 'exact' | 'measure' | 'doubt'>

type Closeness = 'exact' | 'rounded' | 'different'

export type Verdict =
  | { kind: Closeness }
  /** The digits agree, and what they count cannot be settled. */
  | { kind: 'unchecked'; reason: string }

/** By which a figure may be off where its scale is in doubt. */
const SCALE_STEPS = [0, 2, 3, 4, 6, 8].flatMap((power) => [10 ** power, 10 ** -power])

const RISE =
  /(增长|增加|上升|上涨|提升|提高|增|\b(?:up|rose|grew|increased?|gained|growth of|rise of))\s?(?:了|约|by|of)?\s*$/i
const FALL =
  /(下降|下滑|下跌|降低|减少|回落|亏损?|负增长|降|减|\b(?:down|fell|dropped|decreased?|declined?|loss))\s?(?:了|约|by|of)?\s*$/i

export function isClose(a: number, b: number, slack = 0): boolean {
  return Math.abs(a - b) <= slack + 1e-9 * Math.max(Math.abs(a), Math.abs(b))
}

/** 1 after words such as "rose by", -1 after "fell by", else 0. */
export function directionOf({ line, start }: Placed): number {
  const before = plain(line.text.slice(Math.max(start - 20, 0), start))
  return FALL.test(before) ? -1 : Number(RISE.test(before))
}

function closeness(stated: Figure, factor: number, value: number): Closeness {
  const given = stated.amount < 0 ? value : Math.abs(value)
  if (isClose(stated.amount * factor, given)) return 'exact'
  return isClose(stated.amount * factor, given, stated.slack * factor) ? 'rounded' : 'different'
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
  if (!areAlike(own.unit, other.unit)) return { kind: 'different' }

  // Without both units there is nothing to convert, except that 0.5 is 50%.
  const converts = (own.unit && other.unit) || isShare(own.unit) || isShare(other.unit)
  const [factor, sourceFactor] = [own, other].map((measure) =>
    converts ? valueOf({ amount: 1, measure }) : (measure.scale ?? 1),
  )
  const kind = best(factor!, sourceFactor!)
  const addsUnit = own.unit && !other.unit && own.unit !== COUNT && !isShare(own.unit)
  if (kind !== 'different' && !addsUnit) return { kind }
  const hasSameDigits = best(1, 1) !== 'different'
  if (kind !== 'different' || (hasSameDigits && other.scale === undefined))
    return { kind: 'unchecked', reason: 'Its source has these digits, and does not give the unit.' }
  if (hasSameDigits && own.scale === undefined)
    return { kind: 'unchecked', reason: `It has no unit, and its source is in ${other.words}.` }
  return { kind: 'different' }
}
