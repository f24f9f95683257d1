// What became of a tool call, from the log. Every view and recovery read it here.
import { isObject, type Json, type JsonObject, type ResultBlock, toolCallsOf } from '../messages.ts'
import type { SessionEvent, SessionEventMap } from '../session-events.ts'
import type { Effect } from '../tools.ts'
import { parseJson } from './json.ts'

const MAX_LIVE_OUTPUT_CHARS = 200_000

export type CallOutcome = 'done' | 'failed' | 'denied' | 'interrupted'

interface CallResult {
  content: ResultBlock[]
  isError: boolean
  meta?: JsonObject
}

export interface Call {
  callId: string
  name: string
  /** As the model wrote them. */
  arguments: string
  /** Parsed, and as repaired or rewritten once the log has that. Unchecked, and empty if they were not a JSON object. */
  args: JsonObject
  /** The call whose program made it. */
  parentCallId?: string
  state: 'pending' | 'asking' | 'running' | CallOutcome
  /** It has entered the pipeline. */
  logged: boolean
  /** Present once its body has begun. */
  start?: { time: number; effects: Effect[]; arguments?: JsonObject; evidence?: Json; program?: true }
  /** Live output so far. */
  output: string
  result?: CallResult
  durationMs?: number
}

export const AFTER_APPROVAL = {
  'allowed-once': 'pending',
  rejected: 'denied',
  unavailable: 'denied',
  cancelled: 'interrupted',
} as const

export function resultOf({ message, meta }: SessionEventMap['tool/code-result']): CallResult {
  const { content = [], isError = true } = message.content.find((block) => block.type === 'tool-result') ?? {}
  return { content, isError, meta }
}

/** A command that ends with a status other than 0 has failed, although the model gets no error. */
export function outcomeOf({ isError, meta }: Pick<CallResult, 'isError' | 'meta'>): CallOutcome {
  if (!isError) return meta?.exitCode ? 'failed' : 'done'
  return meta?.interrupted ? 'interrupted' : meta?.denied ? 'denied' : 'failed'
}

/** The calls that an event names for the first time. A `tool/call` has usually been announced by its answer. */
export function callsIn({ type, data }: SessionEvent): Call[] {
  const made = (call: Pick<Call, 'callId' | 'name' | 'arguments' | 'parentCallId'>, logged: boolean): Call => {
    const { callId, name, arguments: json, parentCallId } = call
    const parsed = parseJson(json)
    const args = isObject(parsed) ? parsed : {}
    return { callId, name, arguments: json, parentCallId, args, state: 'pending', logged, output: '' }
  }
  if (type === 'assistant/message')
    return toolCallsOf(data.message).map((call) => made({ ...call, callId: call.id }, false))
  return type === 'tool/call' || type === 'tool/code-dispatch' ? [made(data, true)] : []
}

/** The call that an event is about, if any. */
export function callIdOf({ data }: SessionEvent): string | undefined {
  const { callId } = Object(data) as { callId?: unknown }
  return typeof callId === 'string' ? callId : undefined
}

/** After an event that is about it. The same object if that changes nothing. */
export function advanceCall<Known extends Call>(call: Known, { type, data, time }: SessionEvent): Known {
  switch (type) {
    case 'tool/call':
      return { ...call, logged: true }
    case 'approval/asked':
      // One that asks again after a crash starts over.
      return {
        ...call,
        state: 'asking',
        args: data.arguments,
        ...(call.state === 'interrupted' && { start: undefined }),
      }
    case 'approval/decided':
      return { ...call, state: call.start ? 'running' : AFTER_APPROVAL[data.outcome] }
    case 'tool/start': {
      const start = { ...data, time }
      return { ...call, state: 'running', args: data.arguments ?? call.args, start }
    }
    case 'tool/output':
      return { ...call, output: (call.output + data.text).slice(-MAX_LIVE_OUTPUT_CHARS) }
    case 'tool/code-result':
    case 'tool/result': {
      const result = resultOf(data)
      const outcome = outcomeOf(result)
      const stopped =
        result.isError && outcome === 'failed' && (call.state === 'denied' || call.state === 'interrupted')
      const args = isObject(data.meta?.repairedArguments) ? data.meta.repairedArguments : call.args
      // The result of a call that a crash cut off is logged when the session is next opened.
      const durationMs = data.meta?.recovered ? undefined : call.start && time - call.start.time
      return { ...call, args, state: stopped ? call.state : outcome, result, durationMs }
    }
    default:
      return call
  }
}

/** Brings `calls` up to date with an event. Returns the call that it is about, if that is known. */
export function followCalls(calls: Map<string, Call>, event: SessionEvent): Call | undefined {
  for (const call of callsIn(event)) if (!call.logged || !calls.has(call.callId)) calls.set(call.callId, call)
  const known = calls.get(callIdOf(event) ?? '')
  const call = known && advanceCall(known, event)
  if (call) calls.set(call.callId, call)
  return call
}

/** If its turn ends now, it counts as interrupted until a result says otherwise. */
export function isOpen({ state }: Call): boolean {
  return state === 'pending' || state === 'asking' || state === 'running'
}
