import type {
  AgentStatus,
  Blocked,
  CancelCause,
  Context,
  InboxEntry,
  Message,
  RecoverableAgent,
  Session,
  Workspace,
} from 'bridle'
import { runTurn } from './turn.ts'

/** Gives each message that wakes it a turn of its own. It neither pauses nor takes up a turn that was stopped. */
export class TwoStepAgent implements RecoverableAgent {
  readonly id: string
  private state: 'idle' | 'disposed' | AbortController = 'idle'
  private running?: Promise<void>

  constructor(
    readonly ctx: Context,
    readonly session: Session,
  ) {
    this.id = session.id
  }

  get status(): AgentStatus {
    return this.running ? 'running' : 'idle'
  }

  get workspace(): Workspace {
    return this.ctx.workspaces.of(this.session.header.cwd)
  }

  followup(message: Message): void {
    this.session.append('inbox/add', { message, target: 'next-turn', wakes: true })
    this.resume()
  }

  steer(message: Message): void {
    this.followup(message)
  }

  inject(message: Message): void {
    this.session.append('inbox/add', { message, target: 'next-step', wakes: false })
  }

  pause(): void {}

  finishTurn(): boolean {
    return false
  }

  sendNow(): void {
    this.resume()
  }

  resume(): void {
    if (this.state !== 'idle') return
    const release = this.session.hold()
    const { signal } = (this.state = new AbortController())
    this.running = this.work(signal).finally(() => {
      release()
      this.running = undefined
      if (this.state !== 'disposed') this.state = 'idle'
      this.announce()
    })
    this.announce()
  }

  cancel(cause: CancelCause | Blocked = { kind: 'user' }): void {
    if (this.state instanceof AbortController) this.state.abort(cause)
    if (cause.kind === 'disposed') this.state = 'disposed'
  }

  async whenIdle(): Promise<void> {
    while (this.running) await this.running
  }

  /** An open turn may be another process's, so it is closed only once this one holds the session. */
  async recover(): Promise<void> {}

  private async work(signal: AbortSignal): Promise<void> {
    const { sessionProjections, agentEvents } = this.ctx
    const { turn, open } = sessionProjections.stateOf(this.session, 'progress')
    if (open) {
      await agentEvents.serial(this, 'agent/interrupted', { agent: this, turn })
      this.session.append('turn/end', { turn, reason: { kind: 'interrupted' } })
    }
    const next = (): InboxEntry | undefined =>
      sessionProjections.stateOf(this.session, 'inbox').find(({ wakes }) => wakes)
    for (let entry = next(); entry && !signal.aborted; entry = next()) {
      if ((await runTurn(this, entry.message, signal)).kind !== 'completed') return
    }
  }

  private announce(): void {
    this.ctx.agentEvents.emit(this.id, 'agent/status', { agent: this, status: this.status })
  }
}
