// A session's log as a conversation, for the window, the terminal and editors alike.
import { advanceCall, type Call, callIdOf, callsIn, isOpen } from './calls.ts'
import type { Message } from '../messages.ts'
import type { SessionEvent, StepRef, TurnEndReason } from '../session-events.ts'

export interface CallView extends Call {
  sessionId: string
}

export interface AnswerRow {
  kind: 'answer'
  key: string
  reasoning: string
  text: string
  /** `final` is an answer that calls no tools. */
  state: 'streaming' | 'partway' | 'final'
  /** Of its message, once that is logged. */
  seq?: number
}

interface CallRow {
  kind: 'call'
  key: string
  call: CallView
  /** A program made it: the one in the nearest row above that is not nested. */
  nested?: boolean
}

export type Row =
  | { kind: 'user'; key: string; message: Message }
  | AnswerRow
  | CallRow
  | { kind: 'ending'; key: string; reason: TurnEndReason }
  /** For a `chatRow` entry. */
  | { kind: 'event'; key: string; event: SessionEvent }

export interface FoldScope {
  sessionId: string
  /** The event types that plugins draw rows for. */
  shownTypes: ReadonlySet<string>
}

type Rows = Map<string, Row>

/** The rows after some more events. A row that they leave unchanged stays the same object, and so does the list. */
export function foldRows(before: readonly Row[], events: readonly SessionEvent[], scope: FoldScope): readonly Row[] {
  const rows: Rows = new Map(before.map((row) => [row.key, row]))
  for (const event of events) {
    applyEvent(rows, event, scope.sessionId)
    if (scope.shownTypes.has(event.type)) addEvent(rows, event)
  }
  const after = [...rows.values()]
  return after.length === before.length && after.every((row, index) => row === before[index]) ? before : after
}

/** Rows that no later event will reach: nothing in them is still under way. */
export function settleRows(rows: readonly Row[]): Row[] {
  return rows.map(settle)
}

/** Whether a fold can begin at this event, knowing nothing of those before it. */
export function beginsRows({ seq, type }: SessionEvent): boolean {
  return seq === 1 || type === 'turn/start' || type === 'step/start'
}

export function isUnderWay(row: Row): boolean {
  if (row.kind === 'call') return isOpen(row.call)
  return row.kind === 'answer' && row.state === 'streaming'
}

function settle(row: Row): Row {
  if (!isUnderWay(row)) return row
  if (row.kind === 'call') return { ...row, call: { ...row.call, state: 'interrupted' } }
  return row.kind === 'answer' ? { ...row, state: 'partway' } : row
}

function put(rows: Rows, row: Row): void {
  rows.set(row.key, row)
}

/** The key of the row that shows a message. */
export function keyOfMessage(event: SessionEvent): string {
  return event.type === 'assistant/message' ? answerKey(event.data) : `user:${event.seq}`
}

function answerKey({ turn, step }: StepRef): string {
  return `answer:${turn}.${step}`
}

function applyEvent(rows: Rows, event: SessionEvent, sessionId: string): void {
  switch (event.type) {
    case 'user/message': {
      const { message } = event.data
      if (message.source.kind === 'user') put(rows, { kind: 'user', key: `user:${event.seq}`, message })
      return
    }
    case 'request/start':
      rows.delete(answerKey(event.data))
      return
    case 'assistant/chunk':
      return addChunk(rows, event)
    case 'assistant/message':
      addAnswer(rows, event)
      break
    case 'turn/end': {
      const { reason } = event.data
      for (const row of rows.values()) if (isUnderWay(row)) put(rows, settle(row))
      if (reason.kind !== 'completed') put(rows, { kind: 'ending', key: `ending:${event.seq}`, reason })
      return
    }
  }
  for (const call of callsIn(event)) addCall(rows, { ...call, sessionId })
  const row = rows.get(`call:${callIdOf(event)}`)
  const call = row?.kind === 'call' && advanceCall(row.call, event)
  if (call && call !== row.call) put(rows, { ...row, call })
}

/** What is said of a call stands under it. */
function addEvent(rows: Rows, event: SessionEvent): void {
  put(rows, { kind: 'event', key: `event:${event.seq}`, event })
  const key = `call:${callIdOf(event)}`
  if (rows.has(key)) moveWaitingCallsToEnd(rows, key)
}

function addChunk(rows: Rows, { data }: SessionEvent<'assistant/chunk'>): void {
  const key = answerKey(data)
  const row = (rows.get(key) as AnswerRow | undefined) ?? {
    kind: 'answer',
    key,
    reasoning: '',
    text: '',
    state: 'streaming',
  }
  const part = data.chunk.type === 'text-delta' ? 'text' : 'reasoning'
  put(rows, { ...row, [part]: row[part] + data.chunk.text })
}

function addAnswer(rows: Rows, { data, seq }: SessionEvent<'assistant/message'>): void {
  const { content } = data.message
  const key = answerKey(data)
  const calls = content.filter((block) => block.type === 'tool-call')
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n')
  const reasoning = content.flatMap((block) => (block.type === 'reasoning' ? [block.text] : [])).join('\n\n')
  if (text.trim() || reasoning.trim())
    put(rows, { kind: 'answer', key, seq, reasoning, text, state: calls.length > 0 ? 'partway' : 'final' })
  else rows.delete(key)
}

function addCall(rows: Rows, call: CallView): void {
  const { callId, parentCallId } = call
  const key = `call:${callId}`
  if (rows.has(key)) return
  put(rows, { kind: 'call', key, call, nested: parentCallId === undefined ? undefined : true })
  if (parentCallId !== undefined) moveWaitingCallsToEnd(rows, `call:${parentCallId}`)
}

/** An answer's later calls have their rows already, and would stand between a call and what belongs under it. */
function moveWaitingCallsToEnd(rows: Rows, callKey: string): void {
  const all = [...rows.values()]
  const later = all.slice(all.findLastIndex(({ key }) => key === callKey) + 1)
  for (const row of later) {
    if (row.kind !== 'call' || row.nested) continue
    rows.delete(row.key)
    put(rows, row)
  }
}
