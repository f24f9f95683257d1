// All the mail that follows from one action of the user's, or from one run of a routine.
import type { Spend } from '#sdk'

export const SHARED_MEASURES = ['steps', 'tokens', 'cost'] as const
export type SharedSpend = Pick<Spend, (typeof SHARED_MEASURES)[number]>
export type Limits = SharedSpend & { rounds: number }

export interface Letter {
  /** Also the id of the task that delivers it. */
  id: string
  from: { id: string; name: string }
  to: string
  time: number
  /** Emptied once it is settled: the receiver's log has it. */
  text: string
  /** The letter that its sender was working on. */
  after?: string
  /** An answer is not answered in its turn. */
  isAnswer?: true
  /** A `held` letter waits for the user to let the chain go on. */
  state: 'posted' | 'held' | 'settled'
}

export type Draft = Omit<Letter, 'state'>

export interface Reached {
  measure: keyof Limits
  limit: number
}

export interface Chain {
  id: string
  /** The conversation in which it began. */
  sessionId: string
  letters: Letter[]
  /** Since it began, or was last allowed to go on. Each letter is a round, so fanning out uses them up sooner. */
  used: Limits
  stopped?: Reached
}

export const MAIL_BUDGET = 'MAIL_BUDGET'

const NOTHING: Limits = { rounds: 0, steps: 0, tokens: 0, cost: 0 }

export function newChain(id: string, sessionId: string): Chain {
  return { id, sessionId, letters: [], used: NOTHING }
}

export function charge(chain: Chain, spend: SharedSpend): Chain {
  const used = { ...chain.used }
  for (const measure of SHARED_MEASURES) used[measure] += spend[measure]
  return { ...chain, used }
}

export function overBudget({ used }: Chain, limits: Limits): Reached | undefined {
  const measure = SHARED_MEASURES.find((each) => used[each] >= limits[each])
  return measure && { measure, limit: limits[measure] }
}

export function hold(chain: Chain, draft: Draft, stopped: Reached): Chain {
  return { ...chain, stopped: chain.stopped ?? stopped, letters: [...chain.letters, { ...draft, state: 'held' }] }
}

export function post(chain: Chain, draft: Draft, limits: Limits): Chain {
  const { letters, used } = chain
  const capped = used.rounds >= limits.rounds ? ({ measure: 'rounds', limit: limits.rounds } as const) : undefined
  const stopped = chain.stopped ?? capped ?? overBudget(chain, limits)
  if (stopped) return hold(chain, draft, stopped)
  return { ...chain, used: { ...used, rounds: used.rounds + 1 }, letters: [...letters, { ...draft, state: 'posted' }] }
}

export function settle(chain: Chain, id: string): Chain {
  const letters = chain.letters.map((each): Letter => (each.id === id ? { ...each, text: '', state: 'settled' } : each))
  return { ...chain, letters }
}

/** With the rounds and the budget afresh. */
export function goOn(chain: Chain, limits: Limits): Chain {
  const held = chain.letters.filter(({ state }) => state === 'held')
  const fresh: Chain = {
    ...newChain(chain.id, chain.sessionId),
    letters: chain.letters.filter((each) => !held.includes(each)),
  }
  return held.reduce((now, letter) => post(now, letter, limits), fresh)
}

/** A receiver that wrote back itself has answered already. */
export function awaitsAnswer({ letters }: Chain, letter: Letter): boolean {
  return !letter.isAnswer && !letters.some(({ after, to }) => after === letter.id && to === letter.from.id)
}

/** A letter's id begins with its chain's, so that a task leads back to the chain. */
export function letterId(chainId: string, key: string): string {
  return `mail/${chainId}/${key}`
}

export function chainIdOf(taskId: string | undefined): string | undefined {
  return /^mail\/([^/]+)\//.exec(taskId ?? '')?.[1]
}
