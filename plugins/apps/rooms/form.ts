// A room as its dialog holds it, with numbers as they are typed.
import { parseLimits, type TypedLimits } from '#sdk/ui'
import { t } from './messages.ts'
import { MAX_ROUNDS, type Place, type RoomPlan } from './plan.ts'

export interface RoomForm {
  name: string
  cwd: string
  kind: 'free' | 'ordered'
  members: string[]
  order: Place[]
  rounds: string
  budget: TypedLimits
}

export const NEW_PLAN: RoomPlan = {
  name: '',
  members: [],
  order: [],
  maxRounds: 6,
  budget: { steps: 100, tokens: 2_000_000 },
}

/** `botIds` are the bots that exist. A deleted one leaves its place empty. */
export function formOf({ name, members, order, maxRounds, budget }: RoomPlan, cwd: string, botIds: string[]): RoomForm {
  const usual = (['do', 'review', 'improve'] as const).map((part, index) => ({
    botId: botIds[index % botIds.length] ?? '',
    instruction: t(part),
  }))
  const kept = order.map((place) => (botIds.includes(place.botId) ? place : { ...place, botId: '' }))
  return {
    name,
    cwd,
    kind: order.length > 0 ? 'ordered' : 'free',
    members: members.filter((id) => botIds.includes(id)),
    order: order.length > 0 ? kept : usual,
    rounds: String(maxRounds),
    budget,
  }
}

/** Throws what is wrong with the form, in the user's language. */
export function planOf({ name, cwd, kind, rounds, budget, ...form }: RoomForm): RoomPlan {
  const order = kind === 'ordered' ? form.order : []
  const members = kind === 'ordered' ? order.map(({ botId }) => botId) : form.members
  const maxRounds = Number(rounds.normalize('NFKC'))
  if (!name.trim()) throw new Error(t('needName'))
  if (!cwd.trim()) throw new Error(t('needFolder'))
  if (members.length === 0) throw new Error(t('needMembers'))
  if (members.includes('')) throw new Error(t('needPlaces'))
  if (!Number.isInteger(maxRounds) || maxRounds < 1 || maxRounds > MAX_ROUNDS)
    throw new Error(t('badRounds', { max: MAX_ROUNDS }))
  return { name, members, order, maxRounds, budget: parseLimits(budget) }
}
