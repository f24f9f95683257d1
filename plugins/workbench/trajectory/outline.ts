import { type EventDefinitions, type Session, type SessionEvent, textOf } from '#sdk'
import { AFTER_APPROVAL, type Call, followCalls, isOpen } from '#sdk/shared'
import { translate } from '#sdk/shared/labels'
import { approvalWords } from '#sdk/ui/approval-words'
import type { Lane, Row, RowKind } from './contract.ts'
import { t } from './messages.ts'

/** What Bridle says itself is worded when it is listed, in the language of the window that asks. */
export type Text = string | (() => string)

/** In milliseconds since the epoch. It has no end while it lasts. */
export interface Span {
  lane: Lane
  seq: number
  step: number
  start: number
  end?: number
}

export interface TurnTimes {
  start: number
  end?: number
  spans: Span[]
}

export interface Entry extends Pick<Row, 'kind' | 'seq' | 'name' | 'step' | 'state' | 'nested'> {
  /** All of its text, for searching. Later events add to it. */
  texts: Text[]
  events: SessionEvent[]
  span?: Pick<Span, 'start' | 'end'>
}

/** A row's place in the list says as much. */
const PLACE_FIELDS = ['turn', 'step', 'callId']
/** Only a living turn logs these. Others may be added when it is recovered, days later. */
const SIGNS_OF_LIFE =
  /^(turn\/start|step\/|request\/|approval\/|assistant\/chunk|usage\/child|tool\/(call|code-dispatch|start|output))/

/** A session as rows and spans of time. It reads each event once. */
export class Outline {
  readonly entries: Entry[] = []
  readonly turns: TurnTimes[] = []
  /** The entry of each model call. */
  readonly steps: Entry[] = []
  title = ''
  private readonly calls = new Map<string, Call>()
  private readonly callEntries = new Map<string, Entry>()
  private readonly approvals = new Map<string, Entry>()
  /** Since the latest call or request began. */
  private readonly decided = new Set<string>()
  private retry?: Entry
  private step?: number
  /** A program overlaps no other call, so all that happens until its result is its doing. */
  private inProgram?: true
  private aliveAt = 0
  private read = 0

  constructor(
    readonly session: Session,
    private readonly definitions: EventDefinitions,
  ) {}

  catchUp(): this {
    for (const { events } = this.session; this.read < events.length; this.read++) {
      const event = events[this.read]!
      if (SIGNS_OF_LIFE.test(event.type)) this.aliveAt = event.time
      if (event.type === 'step/end' || event.type === 'turn/start') this.step = undefined
      if (event.type === 'tool/call' || event.type === 'request/start') this.decided.clear()
      if (event.type === 'tool/code-dispatch') this.inProgram = true
      if (event.type === 'tool/result' || event.type === 'turn/end') this.inProgram = undefined
      if (event.type === 'session/title') this.title = event.data.title
      if (this.definitions.get(event.type)?.rank !== 'bookkeeping') this.take(event)
    }
    return this
  }

  private take(event: SessionEvent): void {
    const { type, data, time } = event
    const call = followCalls(this.calls, event)
    const callEntry = call && this.callEntries.get(call.callId)
    switch (type) {
      case 'turn/start': {
        const span: TurnTimes = { start: time, spans: [] }
        this.turns.push(span)
        this.add(event, 'turn', String(data.turn)).span = span
        return
      }
      case 'turn/end':
        return this.endTurn(event)
      case 'user/message': {
        const { source, content } = data.message
        if (source.kind === 'plugin') this.add(event, 'note', source.plugin, textOf(content))
        else this.add(event, 'prompt', '', textOf(content))
        return
      }
      case 'request/header':
        this.add(event, 'setup', '', data.system, data.tools.map(({ name }) => name).join(' '))
        return
      case 'request/start':
        close(this.retry, event)
        this.step = this.steps.length + 1
        this.steps.push(this.timed('model', event, this.add(event, 'step', String(this.step))))
        return
      case 'request/error':
        return close(this.steps.at(-1), event, () => translate(data.failure.message), 'failed')
      case 'request/retry':
        this.retry = this.timed(
          'retry',
          event,
          this.add(event, 'retry', '', () => translate(data.failure.cause ?? data.failure.message)),
        )
        return
      case 'assistant/message': {
        const { content, source } = data.message
        const reasoning = content.flatMap((block) => (block.type === 'reasoning' ? [block.text] : [])).join('\n')
        close(this.steps.at(-1), event, source.kind === 'model' ? `${source.provider}/${source.model}` : '')
        if (reasoning.trim()) this.add(event, 'reasoning', '', reasoning)
        if (textOf(content).trim()) this.add(event, 'answer', '', textOf(content))
        return
      }
      case 'tool/call':
      case 'tool/code-dispatch':
        this.callEntries.set(data.callId, this.add(event, 'call', data.name, describeArguments(call!)))
        return
      case 'tool/start':
        if (callEntry) this.timed('tool', event, callEntry).events.push(event)
        return
      case 'tool/code-result':
      case 'tool/result':
        return close(callEntry, event, textOf(data.message.content), call?.state)
      case 'approval/asked':
        this.approvals.set(
          data.callId,
          this.timed(
            'approval',
            event,
            this.add(event, 'approval', data.toolName, () => approvalWords(data.cause, { reason: data.reason })),
          ),
        )
        return
      case 'approval/decided': {
        const text = (): string => `${t(`outcome.${data.outcome}`)} ${data.feedback ?? ''}`
        return close(this.approvals.get(data.callId), event, text, AFTER_APPROVAL[data.outcome])
      }
      case 'plugin/decision':
        return this.addDecision(event)
      case 'context/replace': {
        const sizes = data.report ? `${data.report.before} → ${data.report.after}` : ''
        this.add(event, 'compaction', sizes, ...data.spans.map(({ message }) => textOf(message.content)))
        return
      }
      case 'checkpoint/changes':
        if (data.changes.length > 0) this.add(event, 'files', '', data.changes.map(({ path }) => path).join(', '))
        return
      case 'session/child':
        this.add(event, 'child', data.sessionId)
        return
      default: {
        const tell = this.definitions.get(type)?.tell
        const fields = describeFields(data, PLACE_FIELDS)
        this.add(event, 'event', type, () => translate(tell?.(data as never)) ?? fields, fields)
      }
    }
  }

  private addDecision(event: SessionEvent<'plugin/decision'>): void {
    const { plugin, event: hook, summary } = event.data
    // A call is previewed before it runs, so a plugin often decides the same thing again.
    const key = JSON.stringify(event.data)
    if (hook === 'approval/request' || this.decided.has(key)) return
    this.decided.add(key)
    this.add(event, 'decision', plugin, () => `${hook} → ${translate(summary)}`)
  }

  private endTurn(event: SessionEvent<'turn/end'>): void {
    const { reason } = event.data
    const turn = this.turns.at(-1)
    if (turn) {
      turn.end = reason.kind === 'interrupted' ? this.aliveAt : event.time
      for (const span of turn.spans) span.end = Math.min(span.end ?? turn.end, turn.end)
    }
    for (const [id, call] of this.calls) {
      const entry = this.callEntries.get(id)
      if (entry && isOpen(call)) entry.state = 'interrupted'
      if (call.result) this.calls.delete(id)
    }
    const { kind } = reason
    if (kind === 'completed') return
    const why = reason.kind === 'error' ? reason.error.message : reason.kind === 'blocked' ? reason.reason : ''
    this.add(event, 'ending', kind, () => (why ? translate(why) : t(`ending.${kind}`)))
  }

  private add(event: SessionEvent, kind: RowKind, name: string, ...texts: Text[]): Entry {
    const entry = { kind, name, texts, seq: event.seq, step: this.step, nested: this.inProgram, events: [event] }
    this.entries.push(entry)
    return entry
  }

  private timed(lane: Lane, { time }: SessionEvent, entry: Entry): Entry {
    const span = { lane, seq: entry.seq, step: entry.step ?? 0, start: time }
    this.turns.at(-1)?.spans.push(span)
    return Object.assign(entry, { span })
  }
}

function close(entry: Entry | undefined, event: SessionEvent, text?: Text, state?: Call['state']): void {
  if (!entry) return
  if (entry.span) entry.span.end ??= event.time
  if (text === undefined) return
  entry.texts.push(text)
  entry.events.push(event)
  entry.state = state === 'failed' || state === 'denied' || state === 'interrupted' ? state : undefined
}

/** As the user would type them into a search, without JSON's quotes and escapes. */
function describeArguments({ args, arguments: json }: Call): string {
  return json === '{}' ? '' : describeFields(args) || json
}

function describeFields(value: unknown, omitted: string[] = []): string {
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return value.map((item) => describeFields(item)).join(', ')
  return Object.entries(value)
    .filter(([key]) => !omitted.includes(key))
    .map(([key, inner]) => `${key}: ${describeFields(inner)}`)
    .join(' · ')
}
