import {
  type Agent,
  type AgentStatus,
  type Blocked,
  type CancelCause,
  codeOf,
  type Context,
  createPluginMessage,
  type Disposer,
  type InboxEntry,
  type Message,
  type Session,
  type Workspace,
} from '#sdk'
import type { LoopServices } from './services.ts'
import { runTurn, type TurnOpening } from './turn.ts'

const CONTINUE = 'Continue from where you stopped.'

/** Decides when turns run. What happens inside one is in turn.ts. */
export class LoopAgent implements Agent {
  readonly id: string
  status: AgentStatus = 'idle'
  private driving: Promise<void> = Promise.resolve()
  private recovering?: Promise<void>
  private abort = new AbortController()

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
      const unanswered = this.session.deriveMessages().at(-1)?.role === 'user'
      if (unanswered || this.inbox().some(({ target }) => target === 'next-step')) this.wake('unfinished-work')
      else if (this.hasWork()) this.wake('queued-message')
      else this.steer(createPluginMessage('agent-loop', CONTINUE))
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
      if (entry.wakes) this.wake('queued-message')
    })
  }

  private wake(opening: TurnOpening): void {
    // A fresh controller also tells a cancelled turn, still winding down, that new work came after the cancel.
    if (this.abort.signal.aborted) this.abort = new AbortController()
    if (this.status === 'running') return
    this.requestPause(false)
    const release = this.session.hold()
    this.driving = Promise.resolve().then(() => this.drive(opening, release))
    this.setStatus('running')
  }

  private async drive(first: TurnOpening, release: Disposer): Promise<void> {
    try {
      await this.closeInterruptedTurn()
      for (let opening = first; !this.abort.signal.aborted; opening = 'queued-message') {
        const { kind } = await runTurn(this.services, this, opening, this.abort.signal)
        if (kind === 'error' || kind === 'blocked' || !this.hasWork()) return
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

  private hasWork(): boolean {
    return this.inbox().some(({ wakes }) => wakes)
  }

  private inbox(): InboxEntry[] {
    return this.services.sessionProjections.stateOf(this.session, 'inbox')
  }

  private requestPause(requested: boolean): void {
    if (this.services.sessionProjections.stateOf(this.session, 'pausing') === requested) return
    this.session.append('turn/pause', { requested })
  }

  private holding(work: () => void): void {
    const release = this.session.hold()
    try {
      work()
    } finally {
      release()
    }
  }

  private setStatus(status: AgentStatus): void {
    this.status = status
    this.services.agentEvents.emit(this.id, 'agent/status', { agent: this, status })
  }
}
