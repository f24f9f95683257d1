import type * as acp from '@agentclientprotocol/sdk'
import {
  BridleError,
  type Disposer,
  LOG_REWOUND,
  messageOf,
  PERMISSION_MODES,
  type SessionEvent,
  type SessionOptions,
  type SessionSummary,
  UsageError,
} from '#sdk'
import { type Link, note, noticeTypesOf, type Request, watchRequests } from '#sdk/front-end'
import { foldRows, type Row } from '#sdk/shared/rows'
import { translate } from '#sdk/shared/labels'
import { ask, type Editor } from './asking.ts'
import { type Ending, messageOfPrompt, PromptProgress } from './prompt.ts'
import { said, updatesOf } from './updates.ts'

const MODES: acp.SessionMode[] = [
  { id: 'read-only', name: 'Read only', description: 'Changes nothing' },
  { id: 'plan', name: 'Plan', description: 'Only reads until you accept its plan' },
  { id: 'ask', name: 'Ask', description: 'Asks before edits and commands' },
  { id: 'auto', name: 'Auto', description: 'Edits the workspace and runs sandboxed commands without asking' },
  { id: 'full', name: 'Full access', description: 'Never asks' },
]

interface Prompt {
  progress: PromptProgress
  sent: Promise<unknown>
  cancelled: boolean
  end(ending: Ending): void
}

function modeOf({ plan, mode }: SessionOptions): string {
  return plan ? 'plan' : mode
}

function warn(error: unknown): void {
  note(`Warning: ${messageOf(error)}`)
}

/** One session as an editor sees it: its log as updates, and its requests as the protocol's. */
export class EditorSession {
  private readonly sessionId: string
  private readonly stops: Disposer[] = []
  /** Each row as the editor last heard of it. */
  private readonly told = new Map<string, Row>()
  private readonly asked = new Map<string, AbortController>()
  private readonly ownMessages = new Set<string>()
  private rows: readonly Row[] = []
  private seq = 0
  private isTurnOpen = false
  private running?: Prompt
  private stopLog?: Disposer

  /** `warnings` are said at the first prompt: until then, an editor may have no place to show them. */
  constructor(
    private readonly link: Link,
    private readonly editor: Editor,
    private readonly summary: SessionSummary,
    private readonly warnings: string[],
  ) {
    this.sessionId = summary.id
  }

  /** Replays the history, then follows the log. */
  async open(): Promise<acp.SessionModeState> {
    const { link, sessionId } = this
    await this.catchUp()
    let currentModeId = modeOf(await link.read('sessions.options', { sessionId }))
    // Feeds answer in a later task, so the editor has the session's id before it hears from them.
    this.stopLog = this.followLog()
    this.stops.push(
      () => this.stopLog?.(),
      link.watch('sessions.options', { sessionId }, (options) => {
        if (modeOf(options) === currentModeId) return
        currentModeId = modeOf(options)
        this.update({ sessionUpdate: 'current_mode_update', currentModeId })
      }),
      link.watch('commands.list', { cwd: this.summary.cwd }, (commands) => {
        const availableCommands = commands.map(({ name, description, argumentHint: hint }) => ({
          name,
          description,
          ...(hint && { input: { hint } }),
        }))
        this.update({ sessionUpdate: 'available_commands_update', availableCommands })
      }),
      watchRequests(link, sessionId, (requests) => this.present(requests)),
      link.onLost(() =>
        this.running?.end(
          new BridleError('INTERRUPTED', 'The Bridle that ran this turn has quit. Write again to go on.'),
        ),
      ),
    )
    const availableModes = MODES.map(({ id, name, description }) => ({
      id,
      name: translate(name),
      description: translate(description),
    }))
    return { currentModeId, availableModes }
  }

  async setMode(id: string): Promise<void> {
    const mode = PERMISSION_MODES.find((each) => each === id)
    if (!mode && id !== 'plan')
      throw new UsageError(`There is no mode "${id}". Choose from ${MODES.map((each) => each.id).join(', ')}.`)
    const choices = mode ? { mode, plan: false } : { plan: true }
    await this.link.call('sessions.choose', { sessionId: this.sessionId, choices })
  }

  async prompt(blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    if (this.running) throw new UsageError('This session is still answering a prompt. Wait for it, or cancel it.')
    const { link, sessionId } = this
    const message = { ...messageOfPrompt(blocks), id: crypto.randomUUID() }
    for (const warning of this.warnings.splice(0)) this.update(said(warning))
    this.ownMessages.add(message.id)

    const sent = link.call('agent.send', { ...message, sessionId, delivery: 'followup' })
    const prompt: Prompt = { progress: new PromptProgress(message.id, message.text), sent, cancelled: false, end() {} }
    this.running = prompt
    try {
      const ending = await new Promise<Ending>((end, fail) => {
        prompt.end = end
        sent.catch(fail)
      })
      // A prompt that has had its reply must not run later.
      if (ending !== 'end_turn') link.call('agent.withdraw', { sessionId, id: prompt.progress.messageId }).catch(warn)
      if (prompt.cancelled) return 'cancelled'
      if (ending instanceof Error) throw ending
      return ending
    } finally {
      this.running = undefined
    }
  }

  async cancel(): Promise<void> {
    const { link, sessionId, running } = this
    if (running) running.cancelled = true
    try {
      await running?.sent
      await link.call('agent.cancel', { sessionId })
      await this.catchUp()
      if (!this.isTurnOpen || !running?.progress.hasTurn) running?.end('cancelled')
    } catch (error) {
      warn(error)
      running?.end('cancelled')
    }
  }

  /** A turn that the editor started ends with it, even in a resident kernel. */
  async close(): Promise<void> {
    if (this.running) await this.cancel()
    this.running?.end('cancelled')
    for (const stop of this.stops.splice(0)) stop()
    this.present([])
  }

  private update(update: acp.SessionUpdate): void {
    // It only fails once the editor has gone, which ends this process.
    this.editor.client.notify('session/update', { sessionId: this.sessionId, update }).catch(() => {})
  }

  private followLog(): Disposer {
    return this.link.watch(
      'sessions.events',
      () => ({ sessionId: this.sessionId, after: this.seq }),
      (events) => this.receive(events),
      (error) => (error.code === LOG_REWOUND ? this.replay(error.message) : warn(error)),
    )
  }

  /** An editor cannot take back what it shows, so it is told why the history comes again. */
  private replay(reason: string): void {
    this.stopLog?.()
    this.update(said(`${reason} This is what it holds now.`))
    this.told.clear()
    this.ownMessages.clear()
    this.rows = []
    this.seq = 0
    this.stopLog = this.followLog()
  }

  private async catchUp(): Promise<void> {
    this.receive(await readEvents(this.link, this.sessionId, this.seq))
  }

  private receive(batch: SessionEvent[]): void {
    const events = batch.filter(({ seq }) => seq > this.seq)
    this.seq = events.at(-1)?.seq ?? this.seq
    this.rows = foldRows(this.rows, events, {
      sessionId: this.sessionId,
      shownTypes: new Set(noticeTypesOf(this.link.events)),
    })
    for (const row of this.rows) this.tell(row)

    const title = events.findLast((event) => event.type === 'session/title')?.data.title
    if (title !== undefined) this.update({ sessionUpdate: 'session_info_update', title })
    const todos = events.findLast((event) => event.type === 'todo/write')?.data.todos
    if (todos) this.update({ sessionUpdate: 'plan', entries: todos.map((todo) => ({ ...todo, priority: 'medium' })) })

    for (const event of events) {
      if (event.type === 'turn/start' || event.type === 'turn/end') this.isTurnOpen = event.type === 'turn/start'
      const ending = this.running?.progress.advance(event, this.isTurnOpen)
      if (ending) this.running?.end(ending)
    }
  }

  private tell(row: Row): void {
    const before = this.told.get(row.key)
    if (before === row) return
    this.told.set(row.key, row)
    if (this.isKnown(row)) return
    for (const update of updatesOf(row, before, this.summary.cwd, this.link)) this.update(update)
  }

  /** The editor shows its own prompts, and the errors that they get for a reply. */
  private isKnown(row: Row): boolean {
    if (row.kind === 'user') return this.ownMessages.has(row.message.id)
    if (!this.running) return false
    if (row.kind === 'ending') return row.reason.kind === 'error'
    return row.kind === 'event' && row.event.type === 'command/end' && row.event.data.kind === 'error'
  }

  private present(requests: Request[]): void {
    for (const [id, withdrawal] of this.asked) {
      if (requests.some((request) => request.id === id)) continue
      withdrawal.abort()
      this.asked.delete(id)
    }
    for (const request of requests) if (!this.asked.has(request.id)) this.ask(request).catch(warn)
  }

  private async ask(request: Request): Promise<void> {
    const withdrawal = new AbortController()
    const { signal } = withdrawal
    this.asked.set(request.id, withdrawal)
    // A request overtakes the log, and the editor has to know the call that it is asked about.
    await this.catchUp()
    if (signal.aborted) return
    const { link, sessionId, editor } = this
    await ask(request, {
      ...editor,
      link,
      sessionId,
      signal,
      update: (update) => this.update(update),
      cancelTurn: () => this.cancel(),
    })
  }
}

/** The events after a seq, as far as the log goes now. */
async function readEvents(link: Link, sessionId: string, after: number): Promise<SessionEvent[]> {
  const [last] = await link.call('sessions.page', { sessionId, limit: 1 })
  const events: SessionEvent[] = []
  const reached = (): number => events.at(-1)?.seq ?? after
  const { promise, resolve, reject } = Promise.withResolvers<SessionEvent[]>()
  function receive(batch: SessionEvent[]): void {
    events.push(...batch)
    if (reached() >= (last?.seq ?? 0)) resolve(events)
  }
  return promise.finally(link.watch('sessions.events', () => ({ sessionId, after: reached() }), receive, reject))
}
