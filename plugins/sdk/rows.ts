// A session's log as a conversation, for the window, the terminal and editors alike.
import { isObject, type JsonObject, type Message, type ResultBlock } from './messages.ts'
import type { SessionEvent, StepRef, TurnEndReason } from './session-events.ts'

/** A tool call as the chat knows it. */
export interface CallView {
  sessionId: string
  callId: string
  name: string
  /** As the model wrote them, until the log has them repaired. Unchecked, and empty if they were not a JSON object. */
  args: JsonObject
  state: 'pending' | 'asking' | 'running' | 'done' | 'failed' | 'denied' | 'interrupted'
  /** Live output so far. */
  output: string
  result?: { content: ResultBlock[]; isError: boolean; meta?: JsonObject }
  durationMs?: number
}

export interface AnswerRow {
  kind: 'answer'
  key: string
  reasoning: string
  text: string
  /** `final` is an answer that calls no tools. */
  state: 'streaming' | 'partway' | 'final'
}

interface CallRow {
  kind: 'call'
  key: string
  call: CallView
  startedAt?: number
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

const MAX_LIVE_OUTPUT_CHARS = 200_000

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
  if (row.kind === 'call') return ['pending', 'asking', 'running'].includes(row.call.state)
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
      return addAnswer(rows, event, sessionId)
    case 'tool/call':
      return addCall(rows, { ...event.data, sessionId })
    case 'tool/code-dispatch':
      return addCall(rows, { ...event.data, sessionId }, event.data.parentCallId)
    case 'turn/end': {
      const { reason } = event.data
      for (const row of rows.values()) if (isUnderWay(row)) put(rows, settle(row))
      if (reason.kind !== 'completed') put(rows, { kind: 'ending', key: `ending:${event.seq}`, reason })
      return
    }
    case 'approval/asked':
    case 'approval/decided':
    case 'tool/start':
    case 'tool/output':
    case 'tool/code-result':
    case 'tool/result': {
      const row = rows.get(`call:${event.data.callId}`)
      if (row?.kind === 'call') put(rows, advanceCall(row, event))
    }
  }
}

/** What is said of a call stands under it. */
function addEvent(rows: Rows, event: SessionEvent): void {
  put(rows, { kind: 'event', key: `event:${event.seq}`, event })
  const key = 'callId' in event.data && `call:${event.data.callId}`
  if (key && rows.has(key)) moveWaitingCallsToEnd(rows, key)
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

function addAnswer(rows: Rows, { data }: SessionEvent<'assistant/message'>, sessionId: string): void {
  const { content } = data.message
  const key = answerKey(data)
  const calls = content.filter((block) => block.type === 'tool-call')
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n')
  const reasoning = content.flatMap((block) => (block.type === 'reasoning' ? [block.text] : [])).join('\n\n')
  if (text.trim() || reasoning.trim())
    put(rows, { kind: 'answer', key, reasoning, text, state: calls.length > 0 ? 'partway' : 'final' })
  else rows.delete(key)
  for (const call of calls) addCall(rows, { ...call, callId: call.id, sessionId })
}

function addCall(
  rows: Rows,
  call: { sessionId: string; callId: string; name: string; arguments: string },
  parentCallId?: string,
): void {
  const { sessionId, callId, name } = call
  const key = `call:${callId}`
  if (rows.has(key)) return
  put(rows, {
    kind: 'call',
    key,
    call: { sessionId, callId, name, args: parseArguments(call.arguments), state: 'pending', output: '' },
    nested: parentCallId === undefined ? undefined : true,
  })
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

function advanceCall(
  row: CallRow,
  event: SessionEvent<
    'approval/asked' | 'approval/decided' | 'tool/start' | 'tool/output' | 'tool/result' | 'tool/code-result'
  >,
): CallRow {
  const { call, startedAt } = row
  switch (event.type) {
    case 'approval/asked':
      return { ...row, call: { ...call, state: 'asking', args: event.data.arguments } }
    case 'approval/decided':
      return {
        ...row,
        call: { ...call, state: startedAt === undefined ? AFTER_APPROVAL[event.data.outcome] : 'running' },
      }
    case 'tool/start':
      return {
        ...row,
        startedAt: event.time,
        call: { ...call, state: 'running', args: event.data.arguments ?? call.args },
      }
    case 'tool/output':
      return { ...row, call: { ...call, output: (call.output + event.data.text).slice(-MAX_LIVE_OUTPUT_CHARS) } }
    case 'tool/code-result':
    case 'tool/result': {
      const { message, meta } = event.data
      const { content = [], isError = true } = message.content.find((block) => block.type === 'tool-result') ?? {}
      const refused = meta?.denied || call.state === 'denied'
      const failure = call.state === 'interrupted' || meta?.interrupted ? 'interrupted' : refused ? 'denied' : 'failed'
      const durationMs = startedAt === undefined ? undefined : event.time - startedAt
      const args = isObject(meta?.repairedArguments) ? meta.repairedArguments : call.args
      return {
        ...row,
        call: { ...call, args, state: isError ? failure : 'done', result: { content, isError, meta }, durationMs },
      }
    }
  }
}

const AFTER_APPROVAL = {
  'allowed-once': 'pending',
  rejected: 'denied',
  unavailable: 'denied',
  cancelled: 'interrupted',
} as const

function parseArguments(json: string): JsonObject {
  try {
    const value: unknown = JSON.parse(json)
    return isObject(value) ? value : {}
  } catch {
    return {}
  }
}
