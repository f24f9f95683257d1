import { z } from 'zod'
import {
  type Agent,
  type Context,
  type Message,
  parseModelName,
  type Session,
  type Usage,
  type UsageStatus,
} from '#sdk'
import { createBatch, createGrowingFold, estimateHeader, estimateMessage, estimateMessages } from '#sdk/shared'
import { add, type Meter, meter, parent, secondsRunning, spendOf } from './meter.ts'

export const name = 'usage'
export const inject = [
  'agents',
  'llm',
  'rpc',
  'sessions',
  'sessionOptions',
  'sessionProjections',
  'systemPrompt',
  'tools',
]

const STATUS_INTERVAL_MS = 250

const sumOver = createGrowingFold<Message, number>()

function estimateConversation(messages: readonly Message[]): number {
  return sumOver(
    messages,
    () => 0,
    (sum, message) => sum + estimateMessage(message),
  )
}

export function apply(ctx: Context): void {
  const { agents, llm, sessions, sessionOptions, sessionProjections, systemPrompt, tools } = ctx
  sessionProjections.register(meter)
  sessionProjections.register(parent)
  const meterOf = (session: Session): Meter => sessionProjections.stateOf(session, 'meter')

  const usage: Usage = {
    spent(session) {
      const state = meterOf(session)
      const running = { seconds: secondsRunning(state, Date.now()) }
      return { turn: add(state.turn, running), session: add(state.session, running) }
    },

    parentOf: (session) => agents.get(sessionProjections.stateOf(session, 'parent') ?? ''),

    async contextTokens(agent, estimateOf = estimateMessages) {
      const messages = agent.session.deriveMessages()
      const { counted, headerTokens } = meterOf(agent.session)
      const index = counted ? messages.findLastIndex(({ id }) => id === counted.messageId) : -1
      const reported = counted && index >= 0 ? counted.tokens + estimateOf(messages.slice(index + 1)) : 0
      // Some gateways report a fixed number, or only what they did not have cached.
      if (reported > estimateConversation(messages) / 2) return reported
      return (
        estimateOf(messages) +
        (headerTokens ?? estimateHeader({ system: await systemPrompt.render(agent), tools: tools.schemas(agent) }))
      )
    },
  }
  ctx.provide('usage', usage)

  // A child that is opened by itself still counts against its parent, which lives as long as it does.
  // The agent is there before `resume` resolves.
  const keptParents = new WeakMap<Agent, Agent | Promise<Agent>>()
  ctx.on('agent/created', async ({ agent }) => {
    const id = sessionProjections.stateOf(agent.session, 'parent')
    if (id !== null) await keptParents.set(agent, agents.get(id) ?? agents.resume(id)).get(agent)
  })

  ctx.on('session/event', (session, event) => {
    const spend = spendOf(event)
    if (spend) usage.parentOf(session)?.session.append('usage/child', { sessionId: session.id, spend })
  })

  async function statusOf(agent: Agent): Promise<UsageStatus> {
    const { session: spent, inputTokens, cachedTokens, unpriced } = meterOf(agent.session)
    const route = parseModelName(sessionOptions.of(agent.session).model ?? '')
    const model = route && (await llm.describe(route.provider, route.model))
    const contextTokens = await usage.contextTokens(agent)
    return { spent, inputTokens, cachedTokens, unpriced, contextTokens, contextWindow: model?.contextWindow }
  }

  ctx.rpc.state(
    'usage.status',
    z.object({ sessionId: z.string() }),
    async ({ sessionId }) => statusOf(await agents.resume(sessionId)),
    (refresh, { sessionId }) => {
      const session = sessions.open(sessionId)
      const changes = createBatch<void>(STATUS_INTERVAL_MS, refresh)
      return [ctx.on('session/changed', (changed) => void (changed === session && changes.push())), changes.drop]
    },
  )
}
