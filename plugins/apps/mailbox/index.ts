import { createHash } from 'node:crypto'
import { z } from 'zod'
import { type Agent, type Bot, type Context, type Session, unlessDamaged } from '#sdk'
import { whenReady } from '#sdk/shared'
import {
  type Chain,
  chainIdOf,
  charge,
  goOn,
  letterId,
  MAIL_BUDGET,
  newChain,
  overBudget,
  post,
  type Reached,
} from './chain.ts'
import { MailRouter } from './mail-router.ts'

export const name = 'mailbox'
export const inject = ['agents', 'bots', 'host', 'rpc', 'sessions', 'storage', 'systemPrompt', 'tools', 'usage']

export const Config = z
  .strictObject({
    rounds: z.int().positive().default(12).meta({ title: 'Messages and answers in one chain' }),
    steps: z.int().positive().default(100).meta({ title: 'Steps of all the turns that it wakes' }),
    tokens: z.int().positive().default(2_000_000).meta({ title: 'Their tokens' }),
    cost: z.number().positive().default(2).meta({ title: 'Their cost in US dollars' }),
  })
  .meta({ title: 'Messages between bots' })

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Delivers what a stopped chain holds, with its rounds and budget afresh. */
    'mail.continue'(input: { chainId: string }): void
  }
  interface RpcFeeds {
    /** How many messages a chain holds back. */
    'mail.held'(input: { chainId: string }): number
  }
}

const TOOL = 'message_bot'
const MAX_LETTER_CHARS = 20_000
const STOPPED = 'These bots have reached the limit on messaging each other, and the user has been told. Send no more.'
const ETIQUETTE =
  'When one writes to you, your last message of that turn goes back as its answer. An answer begins with "Re:", and nothing goes back for it.'

export function apply(ctx: Context, limits: z.infer<typeof Config>): void {
  const { agents, bots, rpc, usage } = ctx
  const router = new MailRouter(ctx, limits)
  // A short command, such as `bridle doctor`, would cut off the turns that it began.
  if (ctx.host.flags.unattended !== true) whenReady(ctx, () => router.deliver())
  ctx.effect(() => () => router.close())

  /** Only in its lasting conversation: in a room, mentions do this work. */
  function senderOf({ session }: Agent): Bot | undefined {
    const bot = bots.of(session)
    return bot?.sessionId === session.id ? bot : undefined
  }

  function othersOf(agent: Agent): Bot[] {
    const sender = senderOf(agent)
    return sender ? bots.list().filter(({ id }) => id !== sender.id) : []
  }

  const receiverOf = (to: string): Bot | undefined => bots.named(to.trim().replace(/^[@＠]/, ''))

  /** The chain whose letter the session's latest turn is about. */
  function wokenBy(session: Session): Chain | undefined {
    return bots.of(session) && router.find(chainIdOf(bots.taskOf(session)?.id))
  }

  /** The chain that a letter from this session joins: the one that woke it, or that of the routine or the user's message. */
  function chainOf(session: Session): Chain {
    const cause =
      bots.taskOf(session)?.id ??
      session.findLast('user/message', ({ data }) => data.message.source.kind === 'user')?.seq
    const id = createHash('sha256').update(`${session.id}:${cause}`).digest('hex').slice(0, 24)
    return wokenBy(session) ?? router.find(id) ?? newChain(id, session.id)
  }

  // It declares no effects, so it asks unless the bot has a grant of this tool.
  ctx.tools.register<{ to: string; text: string }, string>({
    name: TOOL,
    description: 'Send a message to another bot. Its answer comes as a later turn, so do not wait for it.',
    parameters: {
      type: 'object',
      properties: { to: { type: 'string' }, text: { type: 'string', minLength: 1, maxLength: MAX_LETTER_CHARS } },
      required: ['to', 'text'],
    },
    isAvailable: (agent) => othersOf(agent).length > 0,
    async evidence(_args, { agent: { session }, callId }) {
      return letterId(chainOf(session).id, `${session.id}:${callId}`)
    },
    async reconcile(_args, { evidence }) {
      return router.find(chainIdOf(evidence as string))?.letters.some(({ id }) => id === evidence) ? 'done' : 'not-done'
    },
    execute({ to, text }, { agent, callId }) {
      const { session } = agent
      const receiver = receiverOf(to)!
      const before = chainOf(session)
      const sender = senderOf(agent)!
      const id = letterId(before.id, `${session.id}:${callId}`)
      const from = { id: sender.id, name: sender.name }
      const chain = post(
        before,
        { id, from, to: receiver.id, text, time: Date.now(), after: bots.taskOf(session)?.id },
        limits,
      )
      router.save(chain)
      session.sync()
      router.deliver()
      return chain.stopped ? `Held until the user lets it through. ${STOPPED}` : `Sent to ${receiver.name}.`
    },
  })
  // As a guard, so that the user is not asked about a message that cannot go.
  ctx.tools.guard(({ name: tool, arguments: { to }, agent }) => {
    if (tool !== TOOL) return undefined
    const others = othersOf(agent)
    const receiver = receiverOf(to as string)
    if (!others.some(({ id }) => id === receiver?.id))
      return `No other bot is named ${JSON.stringify(to)}. There are: ${namesOf(others)}.`
    return chainOf(agent.session).stopped && STOPPED
  })
  ctx.systemPrompt.context({
    name: 'mailbox',
    order: 60,
    text({ agent }) {
      const others = othersOf(agent)
      return others.length > 0 ? `The other bots: ${namesOf(others)}. ${ETIQUETTE}` : undefined
    },
  })

  // A turn is charged when it ends. Until then it is counted here, with the others that run beside it.
  ctx.on('session/event', (session, { type }) => {
    const chain = type === 'turn/end' && wokenBy(session)
    if (chain) router.save(charge(chain, usage.spent(session).turn))
  })
  ctx.on('agent/pre-step', ({ agent, step }, next) => {
    let top = agent
    for (let parent = usage.parentOf(top.session); parent; parent = usage.parentOf(top.session)) top = parent
    // Before its first step a turn has yet to take its task.
    const chain = top.status === 'running' && (step > 1 || top !== agent) && wokenBy(top.session)
    if (!chain) return next()
    const atWork = agents
      .list()
      .filter(({ status, session }) => status === 'running' && wokenBy(session)?.id === chain.id)
    const reached = overBudget(atWork.map(({ session }) => usage.spent(session).turn).reduce(charge, chain), limits)
    if (!reached) return next()
    return { kind: 'reject', code: MAIL_BUDGET, reason: 'The bots’ shared budget is used up.', detail: { ...reached } }
  })

  ctx.on(
    'mail/stopped',
    (chain, reached) => void tell(chain, reached).catch((error: unknown) => ctx.logger.warn(error)),
  )

  async function tell({ id: chainId, sessionId, letters }: Chain, reached: Reached): Promise<void> {
    const involved = bots.list().filter(({ id }) => letters.some(({ from, to }) => from.id === id || to === id))
    for (const bot of involved)
      unlessDamaged(() => ctx.sessions.open(bot.sessionId).append('mail/stopped', { ...reached, chainId }))
    const first = involved.find((bot) => bot.sessionId === sessionId) ?? involved[0]
    const body = 'Bots that were messaging each other were stopped at their limit.'
    if (first) ctx.get('attention')?.notify({ title: first.name, body, cwd: first.cwd, sessionId: first.sessionId })
  }

  const Named = z.object({ chainId: z.string() })
  rpc.method('mail.continue', Named, ({ chainId }) => {
    const chain = router.find(chainId)
    if (!chain?.stopped) return
    router.save(goOn(chain, limits))
    router.deliver()
  })
  rpc.state(
    'mail.held',
    Named,
    ({ chainId }) => router.find(chainId)?.letters.filter(({ state }) => state === 'held').length ?? 0,
    'mail/changed',
  )
}

function namesOf(bots: Bot[]): string {
  return bots.map((bot) => JSON.stringify(bot.name)).join(', ')
}
