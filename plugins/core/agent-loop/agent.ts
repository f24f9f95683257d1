import {
  type AgentStatus,
  type Blocked,
  BridleError,
  type CancelCause,
  codeOf,
  type Context,
  type Disposer,
  type InboxEntry,
  type Message,
  type RecoverableAgent,
  type Session,
  type Workspace,
} from '#sdk'
import type { LoopServices } from './services.ts'
import { runTurn, type TurnOpening } from './turn.ts'

interface Run {
  done: Promise<void>
  abort: AbortController
  /** How the next turn opens, ahead of the queue. */
  wanted?: TurnOpening
}

type State =
  | { kind: 'idle' }
  | { kind: 'recovering'; done: Promise<void> }
  | { kind: 'running'; run: Run }
  /** What it was doing may still be winding down. */
  | { kind: 'disposed'; run?: Run; done?: Promise<void> }

/** Decides when turns run. What happens inside one is in turn.ts. */
export class LoopAgent implements RecoverableAgent {
  readonly id: string
  private state: State = { kind: 'idle' }

  constructor(
    readonly ctx: Context,
    readonly session: Session,
    private readonly services: LoopServices,
  ) {
    this.id = session.id
  }

  get status(): AgentStatus {
    return 'run' in this.state && this.state.run ? 'running' : 'idle'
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
    this.session.append('inbox/add', { message, target: 'next-step', wakes: false })
  }

  pause(): void {
    if (this.state.kind === 'running') this.requestPause(true)
  }

  resume(): void {
    if (this.state.kind === 'running') return this.requestPause(false)
    this.holding(() => {
      const note = this.inbox().find(({ target }) => target === 'next-step')
      this.wake(this.unfinished() ?? this.queued() ?? { messageId: note?.message.id })
    })
  }

  finishTurn(): boolean {
    if (this.state.kind === 'running') return false
    return this.holding(() => {
      const opening = this.unfinished()
      if (opening) this.wake(opening)
      return opening !== undefined
    })
  }

  sendNow(messageId: string): void {
    this.holding(() => {
      if (!this.isWaiting(messageId)) return
      this.wake({ messageId }).wanted = { messageId }
    })
  }

  cancel(cause: CancelCause | Blocked = { kind: 'user' }): void {
    const { state } = this
    if (cause.kind === 'disposed') this.state = { ...state, kind: 'disposed' }
    if (state.kind === 'running') state.run.abort.abort(cause)
    this.services.agentEvents.emit(this.id, 'agent/cancelled', { agent: this })
  }

  async whenIdle(): Promise<void> {
    while ('run' in this.state && this.state.run) await this.state.run.done
    if (this.state.kind === 'disposed') await this.state.done?.catch(() => {})
  }

  async recover(): Promise<void> {
    if (this.state.kind === 'idle' && this.progress().open) {
      try {
        this.startRecovery(this.session.hold())
      } catch (error) {
        if (codeOf(error) !== 'SESSION_BUSY') throw error
      }
    }
    if (this.state.kind === 'recovering') await this.state.done
  }

  private startRecovery(release: Disposer): void {
    const done = Promise.resolve()
      .then(() => this.closeInterruptedTurn())
      .finally(() => {
        release()
        if (this.state.kind === 'recovering') this.state = { kind: 'idle' }
      })
    this.state = { kind: 'recovering', done }
  }

  private receive(entry: InboxEntry): void {
    this.holding(() => {
      this.session.append('inbox/add', entry)
      this.wake({ messageId: entry.message.id })
    })
  }

  private wake(opening: TurnOpening): Partial<Run> {
    const before = this.state
    if (before.kind === 'running' && !before.run.abort.signal.aborted) return before.run
    this.requestPause(false)
    // Listeners have run since the caller looked.
    const { state } = this
    if (state.kind === 'disposed') return {}
    const next = { abort: new AbortController(), wanted: opening }
    // A fresh controller tells a cancelled turn, still winding down, that new work came after the cancel.
    if (state.kind === 'running') return state.run.abort.signal.aborted ? Object.assign(state.run, next) : state.run
    const release = this.session.hold()
    const recovered = state.kind === 'recovering' ? state.done.catch(() => {}) : Promise.resolve()
    const run: Run = { ...next, done: recovered.then(() => this.drive(run, release)) }
    this.enter({ kind: 'running', run })
    return run
  }

  private async drive(run: Run, release: Disposer): Promise<void> {
    try {
      await this.closeInterruptedTurn()
      while (!run.abort.signal.aborted) {
        const opening = this.takeWanted(run) ?? this.queued()
        if (!opening) return
        const { kind } = await runTurn(this.services, this, opening, run.abort.signal)
        if (kind === 'error' || kind === 'blocked') return
      }
    } catch (error) {
      this.ctx.logger.error(error)
    } finally {
      release()
      this.enter({ kind: this.state.kind === 'disposed' ? 'disposed' : 'idle' })
    }
  }

  private async closeInterruptedTurn(): Promise<void> {
    const { turn, open } = this.progress()
    if (!open) return
    await this.services.agentEvents.serial(this, 'agent/interrupted', { agent: this, turn })
    this.session.append('turn/end', { turn, reason: { kind: 'interrupted' } })
  }

  private progress(): { turn: number; open: boolean } {
    return this.services.sessionProjections.stateOf(this.session, 'progress')
  }

  private takeWanted(run: Run): TurnOpening | undefined {
    const { wanted } = run
    run.wanted = undefined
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

  /** For whatever may wake the agent. */
  private holding<Result>(work: () => Result): Result {
    if (this.state.kind === 'disposed')
      throw new BridleError('AGENT_GONE', `Session ${this.id} has been deleted, or Bridle is closing.`)
    const release = this.session.hold()
    try {
      return work()
    } finally {
      release()
    }
  }

  private enter(state: State): void {
    this.state = state
    this.services.agentEvents.emit(this.id, 'agent/status', { agent: this, status: this.status })
  }
}
