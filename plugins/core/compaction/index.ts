import { z } from 'zod'
import {
  type Agent,
  BridleError,
  type Compaction,
  type Context,
  type LocalServer,
  type Message,
  type ModelRoute,
  parseModelName,
  type StepContext,
  widenAdvice,
} from '#sdk'
import { estimateMessages } from '#sdk/shared'
import { offerCommand } from './by-hand.ts'
import { Compactor } from './compactor.ts'
import { estimateWarily } from './plan.ts'
import { serveProgress } from './progress.ts'
import { offerReader } from './reader.ts'

export const name = 'compaction'
export const inject = [
  'commands',
  'llm',
  'rpc',
  'sessions',
  'sessionOptions',
  'sessionProjections',
  'systemPrompt',
  'tools',
  'usage',
]
export const Config = z
  .strictObject({
    threshold: z.number().min(0.1).max(1).default(0.85).meta({ title: 'Share of the room at which it begins' }),
  })
  .meta({ title: 'Compaction' })

const MAX_OUTPUT_ALLOWANCE = 16_000
/** Trimming alone is enough if it brings the conversation down to this share of the threshold. */
const RELIEF = 0.75
/** A summary of less than this share of the room would be written again at every step. */
const WORTH_SUMMARISING = 0.15
/** The share of the room that the latest results keep when the turn would otherwise stop. */
const SCRAP = 0.04
const MAX_OVERFLOWS = 3
/** With this much to spare, any live context fits, and it is not read an extra time to be counted. */
const AMPLE_TOKENS = 48_000

interface Fit {
  route: ModelRoute
  window: number
  room: number
  /** Beyond this, no request is sent. */
  limit: number
  estimate(this: void, messages: readonly Message[]): number
  server?: LocalServer
}

export function apply(ctx: Context, { threshold }: z.infer<typeof Config>): void {
  const { llm, sessionOptions, systemPrompt, usage } = ctx
  const failedInTurn = new WeakMap<Agent, number>()
  offerReader(ctx)

  async function fitOf({ session }: Agent, signal: AbortSignal): Promise<Fit | undefined> {
    const route = parseModelName(sessionOptions.of(session).model ?? '')
    // The request itself explains what is wrong with a model that cannot be described.
    const model = route && (await llm.describe(route.provider, route.model, signal).catch(() => undefined))
    if (!route || !model) return undefined
    const { contextWindow: window, maxTokens = Infinity, server, cutsSilently } = model
    const room = window - Math.min(maxTokens, window / 4, MAX_OUTPUT_ALLOWANCE)
    // An estimate can be too high, so past the room it is left to the provider to refuse, if it is one that does.
    if (cutsSilently) return { route, window, room, server, limit: (room + window) / 2, estimate: estimateWarily }
    return { route, window, room, server, limit: window, estimate: estimateMessages }
  }

  async function relieve({ agent, signal, turn }: StepContext, fit: Fit, size: () => Promise<number>): Promise<void> {
    const { route, room } = fit
    const compactor = new Compactor(llm, agent, route, signal, room)
    const fits = async (): Promise<boolean> => (await size()) <= room
    if (failedInTurn.get(agent) === turn && (await fits())) return

    if (compactor.trimOldResults() && (await size()) <= room * threshold * RELIEF) return
    try {
      const shrank = await compactor.summariseHead({ minTokens: room * WORTH_SUMMARISING })
      if (!shrank && (await size()) > room * threshold) failedInTurn.set(agent, turn)
    } catch (error) {
      if (signal.aborted || !(await fits())) throw error
      failedInTurn.set(agent, turn)
      ctx.logger.warn(error)
    }
    if (!(await fits())) compactor.trimLatestResults()
    if ((await size()) > fit.limit) compactor.trimLatestResults(room * SCRAP)
  }

  /** They stay in the queue, but join no later turn and open none, until the user sends them again. */
  function setAside({ session }: Agent, tooLong: Message[]): void {
    for (const { message } of ctx.sessionProjections.stateOf(session, 'inbox'))
      if (message.source.kind === 'user' && tooLong.some(({ id }) => id === message.id))
        session.append('inbox/add', { message, target: 'next-turn', wakes: false })
  }

  ctx.on('agent/pre-step', async (step, next) => {
    const decision = await next()
    const fit = decision.kind === 'enter' && (await fitOf(step.agent, step.signal))
    if (!fit) return decision
    const incoming = fit.estimate(decision.messages)
    const known = async (): Promise<number> => incoming + (await usage.contextTokens(step.agent, fit.estimate))
    if ((await known()) + AMPLE_TOKENS <= fit.room * threshold) return decision
    const size = async (): Promise<number> =>
      (await known()) + fit.estimate((await systemPrompt.contextUpdates?.(step.agent)) ?? [])
    if ((await size()) <= fit.room * threshold) return decision

    if (incoming < fit.window) await relieve(step, fit, size)
    const needed = await size()
    if (needed <= fit.limit) return decision
    const spare = fit.limit - (needed - incoming)
    if (spare > 0)
      setAside(
        step.agent,
        decision.messages.filter((message) => fit.estimate([message]) > spare),
      )
    const reason =
      `The next request needs about ${needed} tokens, of which ${incoming} are new input, and ${fit.route.model} holds ` +
      `${fit.window}, its answer included. Nothing more can be compacted. ${widenAdvice(fit.server)}`
    return { kind: 'reject', code: 'CONTEXT_FULL', reason, detail: { needed }, keepInput: true }
  })

  ctx.on('agent/request-error', async ({ agent, signal, route, failure, attempt }, next) => {
    if (failure.code !== 'CONTEXT_WINDOW_EXCEEDED' || attempt > MAX_OVERFLOWS) return next()
    // The declared window was wrong. All that is known is that the real one is smaller than this request.
    const room = estimateMessages(agent.session.deriveMessages())
    const compactor = new Compactor(llm, agent, route, signal, room)
    const shrank =
      compactor.trimOldResults() ||
      (await compactor.summariseHead({ minTokens: Math.max(room * WORTH_SUMMARISING, 200) })) ||
      compactor.trimLatestResults()
    return shrank ? { kind: 'retry' } : next()
  })

  const compaction: Compaction = {
    async compact(agent, signal, focus) {
      const fit = await fitOf(agent, signal)
      if (!fit) throw new BridleError('NO_MODEL', 'Choose a model first: it writes the summary.')
      return new Compactor(llm, agent, fit.route, signal, fit.room).summariseHead({
        minTokens: 1,
        tailTokens: 0,
        focus,
      })
    },
  }
  ctx.provide('compaction', compaction)
  offerCommand(ctx, compaction)
  serveProgress(ctx)
}
