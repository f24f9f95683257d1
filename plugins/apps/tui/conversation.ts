import {
  codeOf,
  controlFor,
  type Disposer,
  type InboxEntry,
  LOG_REWOUND,
  type SessionChoices,
  type SessionEvent,
  type SessionOptions,
  type Submission,
  type Todo,
  type TurnControl,
  type UsageStatus,
} from '#sdk'
import { type Link, noticeTypesOf, type Request, watchRequests } from '#sdk/front-end'
import { beginsRows, foldRows, type Row } from '#sdk/shared/rows'
import { t } from './messages.ts'
import { dim } from './style.ts'
import type { Remark } from './transcript.ts'

const HISTORY_EVENTS = 2000

export interface Observer {
  changed(): void
  failed(error: unknown): void
  /** The log has gone back, so this conversation has to be replaced. */
  rewound(sessionId: string): void
}

/** The state of one session, kept current from the kernel. A new one is only made by its first message. */
export class Conversation {
  sessionId?: string
  requests: Request[] = []
  /** The user's messages that no step has taken yet. */
  queue: InboxEntry[] = []
  todos: Todo[] = []
  usage?: UsageStatus
  inForce?: SessionOptions
  /** When the running turn began. */
  runningSince?: number
  /** The way on, if the last turn ended short of its answer. */
  wayOn?: TurnControl

  private rows: readonly Row[] = []
  private readonly remarks: { rowsBefore: number; remark: Remark }[] = []
  private inCommand = false
  private seq = 0
  private stops: Disposer[] = []
  private creating?: Promise<string>

  constructor(
    private readonly link: Link,
    readonly cwd: string,
    private choices: SessionChoices,
    private readonly observer: Observer,
  ) {
    this.stops.push(link.watch('sessions.options', { cwd, preset: choices.preset }, this.keep('inForce')))
  }

  get options(): SessionChoices {
    return this.sessionId ? { ...this.choices, ...this.inForce } : { ...this.inForce, ...this.choices }
  }

  get isRunning(): boolean {
    return this.runningSince !== undefined
  }

  /** A turn runs, or a command such as `/compact`. */
  get canStop(): boolean {
    return this.isRunning || this.inCommand
  }

  get canContinue(): boolean {
    return !this.isRunning && this.wayOn !== undefined
  }

  get canSendNow(): boolean {
    return !this.isRunning && this.queue.length > 0
  }

  entries(): (Row | Remark)[] {
    const entries: (Row | Remark)[] = [...this.rows]
    for (const { rowsBefore, remark } of this.remarks.toReversed()) entries.splice(rowsBefore, 0, remark)
    return entries
  }

  remark(text: string): void {
    this.remarks.push({ rowsBefore: this.rows.length, remark: { kind: 'remark', text } })
    this.observer.changed()
  }

  /** Shows the end of an earlier session, and follows it. */
  async resume(sessionId: string): Promise<void> {
    const page = await this.link.call('sessions.page', { sessionId, limit: HISTORY_EVENTS })
    const history = page.slice(Math.max(0, page.findIndex(beginsRows)))
    if ((history[0]?.seq ?? 1) > 1) this.remark(dim(t('earlier')))
    if (Object.keys(this.choices).length > 0)
      await this.link.call('sessions.choose', { sessionId, choices: this.choices })
    this.follow(sessionId, history)
  }

  async send(text: string, delivery: Submission['delivery']): Promise<void> {
    const sessionId = this.sessionId ?? (await (this.creating ??= this.create()))
    await this.link.call('agent.send', { sessionId, id: crypto.randomUUID(), text, delivery })
  }

  async choose(choices: SessionChoices): Promise<void> {
    const sessionId = this.sessionId ?? (await this.creating)
    if (sessionId) return this.link.call('sessions.choose', { sessionId, choices })
    this.choices = { ...this.choices, ...choices }
    this.observer.changed()
  }

  async control(action: 'agent.cancel' | TurnControl | undefined): Promise<void> {
    if (this.sessionId && action) await this.link.call(action, { sessionId: this.sessionId })
  }

  /** Opens a turn with the oldest waiting message. */
  async sendNow(): Promise<void> {
    const { sessionId } = this
    const id = this.queue[0]?.message.id
    if (sessionId && id) await this.link.call('agent.sendNow', { sessionId, id })
  }

  /** Takes the latest waiting message out of the queue. */
  async takeBack(): Promise<InboxEntry | undefined> {
    const { sessionId } = this
    const entry = this.queue.at(-1)
    if (sessionId && entry) await this.link.call('agent.withdraw', { sessionId, id: entry.message.id })
    return entry
  }

  close(): void {
    for (const stop of this.stops.splice(0)) stop()
  }

  private async create(): Promise<string> {
    try {
      const { id } = await this.link.call('sessions.create', { cwd: this.cwd, choices: this.choices })
      this.inForce &&= { ...this.inForce, ...this.choices }
      this.follow(id, [])
      return id
    } finally {
      this.creating = undefined
    }
  }

  private keep<Key extends 'inForce' | 'usage' | 'requests' | 'todos' | 'queue'>(
    key: Key,
  ): (value: Conversation[Key]) => void {
    return (value) => {
      Object.assign(this, { [key]: value })
      this.observer.changed()
    }
  }

  private follow(sessionId: string, history: SessionEvent[]): void {
    const { link, observer } = this
    this.close()
    this.sessionId = sessionId
    this.receive(sessionId, history)
    this.stops = [
      link.watch(
        'sessions.events',
        () => ({ sessionId, after: this.seq }),
        (events) => this.receive(sessionId, events),
        (error) => (codeOf(error) === LOG_REWOUND ? observer.rewound(sessionId) : observer.failed(error)),
      ),
      link.watch('sessions.options', { sessionId }, this.keep('inForce')),
      link.watch('usage.status', { sessionId }, this.keep('usage')),
      link.watch('sessions.projection', { sessionId, key: 'todos' }, (todos) => this.keep('todos')(todos as Todo[])),
      link.watch('sessions.projection', { sessionId, key: 'inbox' }, (inbox) =>
        this.keep('queue')((inbox as InboxEntry[]).filter(({ message }) => message.source.kind === 'user')),
      ),
      watchRequests(link, sessionId, this.keep('requests')),
    ]
  }

  private receive(sessionId: string, events: SessionEvent[]): void {
    this.seq = events.at(-1)?.seq ?? this.seq
    this.rows = foldRows(this.rows, events, {
      sessionId,
      shownTypes: new Set([...noticeTypesOf(this.link.events), 'command/start']),
    })
    for (const { type, data, time } of events) {
      if (type === 'command/start' || type === 'command/end') this.inCommand = type === 'command/start'
      // The history may begin in the middle of a turn.
      if (type === 'turn/start' || type === 'step/start') this.runningSince ??= time
      if (type !== 'turn/end') continue
      this.runningSince = undefined
      this.wayOn = controlFor(data.reason)
    }
    this.observer.changed()
  }
}
