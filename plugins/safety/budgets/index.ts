import { z } from 'zod'
import {
  type Agent,
  type Blocked,
  type Budgets,
  type Context,
  type Measure,
  MEASURES,
  type NoInput,
  type Projection,
  type SessionEventMap,
  UsageError,
} from '#sdk'
import {
  allowances,
  describeReached,
  isUnlimited,
  type Limits,
  lowest,
  mergeLimits,
  type Reached,
  roundSpent,
  SCOPES,
} from './limits.ts'

export const name = 'budgets'
export const inject = ['agents', 'host', 'rpc', 'sessionProjections', 'settings', 'tools', 'usage']

type Raise = SessionEventMap['budget/raised']

declare module '#sdk/session' {
  interface ProjectionStates {
    raises: Raise[]
  }
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** For this session alone, until that limit is set anew. */
    'budget.raise'(input: Reached): void
  }
  interface RpcFeeds {
    'budget.settings'(input: NoInput): Limits
  }
}

const amount = z.number('Give a number, such as 50.').positive('Give a number above 0, or leave the limit out.')
const Amounts = z
  .partialRecord(z.enum(MEASURES), amount)
  .nullable()
  .transform((limits) => limits ?? {})
const Budget = z.strictObject({ turn: Amounts.optional(), session: Amounts.optional() }).default({})
/** The longest wait that a timer takes. */
const MAX_TIMER_MS = 2 ** 31 - 1

const raises: Projection<'raises'> = {
  key: 'raises',
  onCopy: 'reset-on-import',
  init: () => [],
  apply(all, { type, data }) {
    // A raise for one run of a bot is no new budget for all that follow.
    if (type === 'bot/task' && all.length > 0) return all.filter(({ scope }) => scope === 'session')
    if (type !== 'budget/raised' && type !== 'budget/raise-lapsed') return all
    const others = all.filter(({ scope, measure }) => scope !== data.scope || measure !== data.measure)
    return type === 'budget/raised' ? [...others, data] : others
  },
}

type Allowance = Reached & { left: number }

function blockedBy({ sessionId, scope, measure, limit, spent = 0 }: Reached): Blocked {
  const detail = { sessionId, scope, measure, limit, spent: roundSpent(measure, spent) }
  return { kind: 'blocked', code: 'BUDGET', reason: describeReached(detail), detail }
}

function holds({ scope, measure, over }: Raise, set: Limits): boolean {
  return over === (set[scope]?.[measure] ?? null)
}

export function apply(ctx: Context): void {
  const { agents, rpc, sessionProjections, usage } = ctx
  const setting = ctx.settings.define({ key: 'budget', schema: Budget })
  const flags = { turn: Amounts.parse(ctx.host.flags.limits ?? {}) }
  sessionProjections.register(raises)

  const imposed = new Set<Parameters<Budgets['limit']>[0]>()
  ctx.provide('budgets', {
    limit: (limits) => (imposed.add(limits), () => void imposed.delete(limits)),
  } satisfies Budgets)

  function limitsSetFor(agent: Agent): Limits {
    const set = setting.get()
    return { ...set, turn: lowest([set.turn, ...[...imposed].map((limitsOf) => limitsOf(agent))]) }
  }

  /** The agent's own limits, and those of every parent that it counts against. */
  function allowancesOf(agent: Agent, measure?: Measure): Allowance[] {
    const { session } = agent
    const set = limitsSetFor(agent)
    const raised = sessionProjections
      .stateOf(session, 'raises')
      .filter((raise) => holds(raise, set))
      .map((raise) => ({ [raise.scope]: { [raise.measure]: raise.limit } }))
    const limits = mergeLimits(set, ...raised, flags)
    const all = isUnlimited(limits) ? [] : allowances(limits, usage.spent(session))
    const own = all.filter((each) => each.measure === (measure ?? each.measure))
    const parent = usage.parentOf(session)
    return [
      ...own.map((each) => ({ ...each, sessionId: session.id })),
      ...(parent ? allowancesOf(parent, measure) : []),
    ]
  }

  // Using the last allowed call is no reason to stop: the model may only need to answer. Wanting one more is.
  const admitted = new WeakMap<Agent, Set<string>>()
  const refused = new WeakMap<Agent, Reached>()

  ctx.tools.guard(({ agent, callId }) => {
    const others = admitted.get(agent) ?? new Set<string>()
    admitted.set(agent, others)
    others.delete(callId)
    const used = allowancesOf(agent, 'toolCalls').find(({ left }) => left - others.size < 1)
    if (used) refused.set(agent, used)
    else others.add(callId)
    return used && describeReached(used)
  })

  const timers = new Map<Agent, NodeJS.Timeout>()

  function stopWatching(agent: Agent): void {
    clearTimeout(timers.get(agent))
    timers.delete(agent)
  }

  /** Time runs out in the middle of a step too. The clock stands still during approvals, so the timer looks again. */
  function watchClock(agent: Agent): void {
    stopWatching(agent)
    const [soonest] = allowancesOf(agent, 'seconds').sort((a, b) => a.left - b.left)
    if (!soonest) return
    if (soonest.left <= 0) return agent.cancel(blockedBy(soonest))
    const look = (): void =>
      void Promise.resolve(agent)
        .then(watchClock)
        .catch((error: unknown) => ctx.logger.warn(error))
    timers.set(agent, setTimeout(look, Math.min(soonest.left * 1000 + 50, MAX_TIMER_MS)))
  }

  ctx.on('agent/pre-step', ({ agent, step }, next) => {
    // Otherwise the raise would come back when the limit is next set to its old value.
    for (const raise of sessionProjections.stateOf(agent.session, 'raises'))
      if (!holds(raise, limitsSetFor(agent)))
        agent.session.append('budget/raise-lapsed', { scope: raise.scope, measure: raise.measure })
    const spent = allowancesOf(agent).find(({ measure, left }) => measure !== 'toolCalls' && left <= 0)
    const reached = spent ?? (step > 1 ? refused.get(agent) : undefined)
    refused.delete(agent)
    if (reached) return { ...blockedBy(reached), kind: 'reject', keepInput: true }
    watchClock(agent)
    return next()
  })

  const warned = new WeakSet<Agent>()
  ctx.on('session/event', (session, { type, data }) => {
    const agent = agents.get(session.id)
    if (!agent) return
    if (type === 'tool/start' || type === 'tool/result' || type === 'tool/code-result')
      admitted.get(agent)?.delete(data.callId)
    if (type === 'turn/end') stopWatching(agent)
    if (type !== 'assistant/message' || data.message.source.kind !== 'model') return
    if (!data.usage || data.usage.cost !== undefined || warned.has(agent) || allowancesOf(agent, 'cost').length === 0)
      return
    warned.add(agent)
    session.append('budget/unpriced', { model: data.message.source.model })
  })
  ctx.effect(() => () => [...timers.keys()].forEach(stopWatching))

  const Wanted = z.object({ sessionId: z.string(), scope: z.enum(SCOPES), measure: z.enum(MEASURES), limit: amount })
  rpc.method('budget.raise', Wanted, async ({ sessionId, scope, measure, limit }) => {
    const agent = await agents.resume(sessionId)
    const spent = usage.spent(agent.session).session[measure]
    // A resumed turn counts afresh.
    if (scope === 'session' && limit <= spent)
      throw new UsageError(`This session has already used ${roundSpent(measure, spent)}. Give a higher limit.`)
    const over = limitsSetFor(agent)[scope]?.[measure] ?? null
    agent.session.append('budget/raised', { scope, measure, limit, over })
  })
  rpc.state(
    'budget.settings',
    z.strictObject({}),
    () => setting.get(),
    (refresh) => ctx.on('settings/changed', refresh),
  )
}
