import {
  type Agent,
  type AgentStatus,
  type Blocked,
  type CancelCause,
  codeOf,
  type Context,
  type Disposer,
  type InboxEntry,
  type Message,
  type Session,
  type Workspace,
} from '#sdk'
import type { LoopServices } from './services.ts'
import { runTurn, type TurnOpening } from './turn.ts'

/** Decides when turns run. What happens inside one is in turn.ts. */
export class LoopAgent implements Agent {
  readonly id: string
  status: AgentStatus = 'idle'
  private driving: Promise<void> = Promise.resolve()
  private recovering?: Promise<void>
  private abort = new AbortController()
  /** How the next turn opens, ahead of the queue. */
  private wanted?: TurnOpening

  constructor(
    readonly ctx: Context,
    readonly session: Session,
    private readonly services: LoopServices,
  ) {
    this.id = session.id
  }

  get workspace(): Workspace {
    return this.services.workspaces.of(this.session.header.cwd)
  }

  followup(message: Message): void {
    this.receive({ message, target: 'next-turn', wakes: true })
  }

  steer(message: Message): void {
    this.receive({ message, target: 'next-step', wakes: true })
  }

  inject(message: Message): void {
    this.receive({ message, target: 'next-step', wakes: false })
  }

  pause(): void {
    if (this.status === 'running') this.requestPause(true)
  }

  resume(): void {
    if (this.status === 'running') return this.requestPause(false)
    this.holding(() => {
      const note = this.inbox().find(({ target }) => target === 'next-step')
      this.wake(this.unfinished() ?? this.queued() ?? { messageId: note?.message.id })
    })
  }

  finishTurn(): boolean {
    if (this.status === 'running') return false
    return this.holding(() => {
      const opening = this.unfinished()
      if (opening) this.wake(opening)
      return opening !== undefined
    })
  }

  sendNow(messageId: string): void {
    this.holding(() => {
      if (!this.isWaiting(messageId)) return
      this.wanted = { messageId }
      this.wake(this.wanted)
    })
  }

  cancel(cause: CancelCause | Blocked = { kind: 'user' }): void {
    this.abort.abort(cause)
  }

  async whenIdle(): Promise<void> {
    while (this.status === 'running') await this.driving
  }

  /** Closes a turn that a dead process left open. One that a living process runs is left alone. */
  async recover(): Promise<void> {
    if (this.status === 'running') return
    try {
      await this.closeInterruptedTurn()
    } catch (error) {
      if (codeOf(error) !== 'SESSION_BUSY') throw error
    }
  }

  private receive(entry: InboxEntry): void {
    this.holding(() => {
      this.session.append('inbox/add', entry)
      if (entry.wakes) this.wake({ messageId: entry.message.id })
    })
  }

  private wake(opening: TurnOpening): void {
    if (this.status === 'running' && !this.abort.signal.aborted) return
    // A fresh controller also tells a cancelled turn, still winding down, that new work came after the cancel.
    if (this.abort.signal.aborted) this.abort = new AbortController()
    this.wanted = opening
    this.requestPause(false)
    if (this.status === 'running') return
    const release = this.session.hold()
    this.driving = Promise.resolve().then(() => this.drive(release))
    this.setStatus('running')
  }

  private async drive(release: Disposer): Promise<void> {
    try {
      await this.closeInterruptedTurn()
      while (!this.abort.signal.aborted) {
        const opening = this.takeWanted() ?? this.queued()
        if (!opening) return
        const { kind } = await runTurn(this.services, this, opening, this.abort.signal)
        if (kind === 'error' || kind === 'blocked') return
      }
    } catch (error) {
      this.ctx.logger.error(error)
    } finally {
      release()
      this.setStatus('idle')
    }
  }

  private async closeInterruptedTurn(): Promise<void> {
    const { sessionProjections, agentEvents } = this.services
    const progress = (): { turn: number; open: boolean } => sessionProjections.stateOf(this.session, 'progress')
    if (this.recovering || !progress().open) return this.recovering
    const release = this.session.hold()
    const { turn, open } = progress()
    const close = async (): Promise<void> => {
      if (!open) return
      await agentEvents.serial(this, 'agent/interrupted', { agent: this, turn })
      this.session.append('turn/end', { turn, reason: { kind: 'interrupted' } })
    }
    this.recovering = close().finally(() => {
      this.recovering = undefined
      release()
    })
    return this.recovering
  }

  private takeWanted(): TurnOpening | undefined {
    const { wanted } = this
    this.wanted = undefined
    return wanted?.messageId === undefined || this.isWaiting(wanted.messageId) ? wanted : undefined
  }

  /** The oldest follow-up or, without one, steering that came too late for its turn. */
  private queued(): TurnOpening | undefined {
    const waking = this.inbox().filter(({ wakes }) => wakes)
    const entry = waking.find(({ target }) => target === 'next-turn') ?? waking[0]
    return entry && { messageId: entry.message.id }
  }

  /** What the latest turn left undone: the message that it never took, or the work that it had begun. */
  private unfinished(): TurnOpening | undefined {
    const { messageId, underWay } = this.services.sessionProjections.stateOf(this.session, 'latestTurn')
    if (messageId !== undefined && this.isWaiting(messageId)) return { messageId }
    if (underWay) return {}
    return messageId === undefined ? this.queued() : undefined
  }

  private isWaiting(messageId: string): boolean {
    return this.inbox().some(({ message }) => message.id === messageId)
  }

  private inbox(): InboxEntry[] {
    return this.services.sessionProjections.stateOf(this.session, 'inbox')
  }

  private requestPause(requested: boolean): void {
    if (this.services.sessionProjections.stateOf(this.session, 'pausing') === requested) return
    this.session.append('turn/pause', { requested })
  }

  private holding<Result>(work: () => Result): Result {
    const release = this.session.hold()
    try {
      return work()
    } finally {
      release()
    }
  }

  private setStatus(status: AgentStatus): void {
    this.status = status
    this.services.agentEvents.emit(this.id, 'agent/status', { agent: this, status })
  }
}
