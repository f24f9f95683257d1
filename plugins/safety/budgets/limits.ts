import { type Measure, MEASURES, type Spend } from '#sdk'

export const SCOPES = ['turn', 'session'] as const
export type Scope = (typeof SCOPES)[number]
export type Limits = Partial<Record<Scope, Partial<Spend>>>

/** A limit that was reached. `sessionId` is whose it is: the session's own, or a parent's. */
export type Reached = { sessionId: string; scope: Scope; measure: Measure; limit: number; spent?: number }

/** Later layers win, limit by limit. */
export function mergeLimits(...layers: Limits[]): Required<Limits> {
  const merge = (scope: Scope): Partial<Spend> => Object.assign({}, ...layers.map((layer) => layer[scope]))
  return { turn: merge('turn'), session: merge('session') }
}

export function lowest(layers: (Partial<Spend> | undefined)[]): Partial<Spend> {
  const least: Partial<Spend> = {}
  for (const layer of layers.filter((each) => each !== undefined)) {
    for (const measure of MEASURES) {
      const limit = layer[measure]
      if (limit !== undefined) least[measure] = Math.min(limit, least[measure] ?? limit)
    }
  }
  return least
}

export function isUnlimited({ turn, session }: Required<Limits>): boolean {
  return Object.keys({ ...turn, ...session }).length === 0
}

/** Each limit that is set, with how much of it is left. The session's come first, as no new turn gets round them. */
export function allowances(
  limits: Limits,
  spent: Record<Scope, Spend>,
): (Omit<Reached, 'sessionId'> & { left: number })[] {
  return SCOPES.toReversed().flatMap((scope) =>
    MEASURES.flatMap((measure) => {
      const limit = limits[scope]?.[measure]
      const used = spent[scope][measure]
      return limit === undefined ? [] : [{ scope, measure, limit, spent: used, left: limit - used }]
    }),
  )
}

/** Twice the limit or, if one step went far past it, twice what was spent, rounded. */
export function suggestLimit({ limit, spent = 0 }: Reached): number {
  return Math.max(limit * 2, spent > limit ? Number((spent * 2).toPrecision(2)) : 0)
}

/** To the second, or to a hundredth of a cent. */
export function roundSpent(measure: Measure, spent: number): number {
  return Number(spent.toFixed(measure === 'cost' ? 4 : 0))
}

const UNITS: Record<Measure, string> = {
  steps: 'step',
  toolCalls: 'tool call',
  tokens: 'token',
  cost: 'US dollar',
  seconds: 'second',
}

export function describeReached({ scope, measure, limit }: Reached): string {
  return `The ${scope}'s limit of ${limit} ${UNITS[measure]}${limit === 1 ? '' : 's'} was reached (budget.${scope}.${measure}).`
}
