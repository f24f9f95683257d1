import { codeOf, type Context, messageOf, type Store, type TaskOutcome } from '#sdk'
import {
  awaitsAnswer,
  type Chain,
  chainIdOf,
  type Draft,
  hold,
  type Letter,
  type Limits,
  MAIL_BUDGET,
  post,
  type Reached,
  settle,
} from './chain.ts'

/** Another process that lets go of a session says nothing of it. */
const BUSY_RETRY_MS = 3000
const GO_ON = 'Your work on my last message was stopped at a budget. Go on from there, and repeat nothing that is done.'

declare module '@deepseek-ai/cordis' {
  interface Events {
    'mail/changed'(): void
    'mail/stopped'(chain: Chain, reached: Reached): void
  }
}

/** Nothing for a turn that the user stopped. */
function answerOf({ reason, text }: TaskOutcome): string | undefined {
  switch (reason.kind) {
    case 'completed':
    case 'max-tokens':
      return text || '(It finished without a word.)'
    case 'aborted':
      return reason.reason.kind === 'disposed' ? '(It was shut down before it finished.)' : undefined
    case 'interrupted':
      return '(Bridle was interrupted before it finished.)'
    case 'blocked':
      return `(It was stopped: ${reason.reason})`
    case 'error':
      return `(It failed: ${reason.error.message})`
  }
}

/** Nothing if the delivery can be tried again. */
function failure(error: unknown): TaskOutcome | undefined {
  if (codeOf(error) === 'SESSION_BUSY' || codeOf(error) === 'AGENT_GONE') return undefined
  return { reason: { kind: 'error', error: { message: messageOf(error) } }, text: '' }
}

/**
 * Keeps the chains, and delivers their letters. A letter stays posted until its turn has ended, and a session takes
 * each task once, so delivering whatever is posted is right at any moment, after a kill too.
 */
export class MailRouter {
  private readonly chains: Store<Chain>
  /** The ids of chains that may have posted letters, so that a start reads no others. */
  private readonly active: Store<true>
  /** Bot ids. */
  private readonly atWork = new Set<string>()
  private retry?: NodeJS.Timeout
  private closed = false

  constructor(
    private readonly ctx: Context,
    private readonly limits: Limits,
  ) {
    this.chains = ctx.storage.open('mailbox.chains')
    this.active = ctx.storage.open('mailbox.active')
  }

  find(chainId: string | undefined): Chain | undefined {
    return chainId === undefined ? undefined : this.chains.get(chainId)
  }

  /** One write, so a letter is settled and its answer posted together. */
  save(chain: Chain): void {
    const wasStopped = this.find(chain.id)?.stopped
    this.active.set(chain.id, true)
    this.chains.set(chain.id, chain)
    this.ctx.emit('mail/changed')
    if (chain.stopped && !wasStopped) this.ctx.emit('mail/stopped', chain, chain.stopped)
  }

  /** Gives each bot that is not at work on a letter its oldest one. */
  deliver(): void {
    if (this.closed) return
    const posted = this.active.keys().flatMap((chainId) => {
      const letters = this.find(chainId)?.letters.filter(({ state }) => state === 'posted') ?? []
      if (letters.length === 0) this.active.delete(chainId)
      return letters
    })
    for (const letter of posted.sort((a, b) => a.time - b.time)) {
      if (this.atWork.has(letter.to)) continue
      this.atWork.add(letter.to)
      this.carry(letter).catch((error: unknown) => this.ctx.logger.error(error))
    }
  }

  close(): void {
    this.closed = true
    clearTimeout(this.retry)
  }

  private async carry(letter: Letter): Promise<void> {
    const outcome = await this.assign(letter).catch(failure)
    this.atWork.delete(letter.to)
    if (this.closed) return
    const chain = this.find(chainIdOf(letter.id))!
    if (outcome && chain.letters.some(({ id, state }) => id === letter.id && state === 'posted'))
      this.save(this.sequel(settle(chain, letter.id), letter, outcome))
    // A turn is disposed of when Bridle quits, which is no time to start another.
    const quitting = outcome?.reason.kind === 'aborted' && outcome.reason.reason.kind === 'disposed'
    if (outcome && !quitting) this.deliver()
    else this.retryLater()
  }

  private async assign({ id, from, to, text, isAnswer }: Letter): Promise<TaskOutcome> {
    const { bots } = this.ctx
    const task = { id, from: { kind: 'bot', name: from.name }, text: isAnswer ? `Re: ${text}` : text } as const
    return bots.assign(await bots.agentOf(to), task)
  }

  /** What follows from the turn that a letter started. */
  private sequel(chain: Chain, letter: Letter, outcome: TaskOutcome): Chain {
    const { reason } = outcome
    if (reason.kind === 'blocked' && reason.code === MAIL_BUDGET)
      return hold(chain, { ...letter, id: `${letter.id}+`, text: GO_ON }, reason.detail as unknown as Reached)
    const text = answerOf(outcome)
    if (text === undefined || !awaitsAnswer(chain, letter)) return chain
    const receiver = this.ctx.bots.find(letter.to)
    const from = { id: letter.to, name: receiver?.name ?? 'a deleted bot' }
    const answer: Draft = {
      id: `${letter.id}/answer`,
      from,
      to: letter.from.id,
      text,
      after: letter.id,
      isAnswer: true,
      time: Date.now(),
    }
    return post(chain, answer, this.limits)
  }

  private retryLater(): void {
    clearTimeout(this.retry)
    this.retry = setTimeout(() => this.deliver(), BUSY_RETRY_MS)
  }
}
