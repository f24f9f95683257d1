// What a rerun takes from a recording.
import {
  type ContentBlock,
  type CutOff,
  type LlmFailure,
  type Message,
  type SessionEvent,
  type SessionEventMap,
  textOf,
  toolCallsOf,
  type ToolResultBlock,
  type TurnEndReason,
} from '#sdk'
import { outcomeOf, resultOf } from '#sdk/shared'

export interface RecordedCall {
  name: string
  arguments: string
  /** The number of the model call that made it, and its place among that answer's calls, from 1. */
  step: number
  place: number
  /** Absent if the recording does not hold what the tool itself said. */
  result?: Outcome
  /** It was cancelled or cut off, so the rerun leaves it out. */
  stopped: boolean
  ranCommand: boolean
}

export interface Outcome extends Pick<ToolResultBlock, 'content' | 'isError'> {
  denied: boolean
}

export interface RecordedStep {
  /** The number of its last model call, as `sessions request` counts. */
  number: number
  /** What the user wrote. Notes from plugins are written afresh. */
  inputs: Message[]
  compactions: SessionEventMap['context/replace'][]
  answer?: { id: string; content: ContentBlock[] }
  cutOff?: CutOff
  failure?: LlmFailure
}

export interface RecordedTurn {
  preset: string
  steps: RecordedStep[]
  /** Absent if the recording stops in mid-turn. */
  ending?: TurnEndReason
}

export interface Script {
  turns: RecordedTurn[]
  calls: Map<string, RecordedCall>
}

export function comparableOf(data: SessionEventMap['tool/result']): Outcome {
  const result = resultOf(data)
  return { content: result.content, isError: result.isError, denied: outcomeOf(result) === 'denied' }
}

export function readScript(events: readonly SessionEvent[]): Script {
  return { turns: readTurns(events), calls: readCalls(events) }
}

function readTurns(events: readonly SessionEvent[]): RecordedTurn[] {
  const turns: RecordedTurn[] = []
  let preset = 'standard'
  let requests = 0
  let compactions: RecordedStep['compactions'] = []
  // A rerun has its own notes from plugins, so a summary that ended at one ends at the message before it.
  const beforeNote = new Map<string, string>()
  let latestId = ''

  for (const { type, data } of events) {
    const turn = turns.at(-1)
    const step = turn?.steps.at(-1)
    if (type === 'session/choices' || type === 'request/sections') preset = data.preset ?? preset
    else if (type === 'turn/start') turns.push({ preset, steps: [] })
    else if (type === 'step/start') turn?.steps.push({ number: requests + 1, inputs: [], compactions: [] })
    else if (type === 'context/replace') {
      const spans = data.spans.map((span) => ({ ...span, last: beforeNote.get(span.last) ?? span.last }))
      compactions.push({ ...data, spans })
    } else if (type === 'request/start') requests++
    if (!turn || !step) continue

    if (type === 'request/start') {
      turn.preset = preset
      step.number = requests
      step.compactions.push(...compactions)
      compactions = []
    } else if (type === 'user/message' && data.message.source.kind === 'user') {
      step.inputs.push(data.message)
      latestId = data.message.id
    } else if (type === 'user/message') beforeNote.set(data.message.id, latestId)
    else if (type === 'assistant/message') {
      step.answer = data.message
      step.cutOff = data.cutOff
      latestId = data.message.id
    } else if (type === 'tool/result') latestId = data.message.id
    else if (type === 'request/error') step.failure = data.failure
    else if (type === 'turn/end') turn.ending = data.reason
  }
  return turns.filter(({ steps }) => steps.length > 0)
}

function readCalls(events: readonly SessionEvent[]): Map<string, RecordedCall> {
  const calls = new Map<string, RecordedCall>()
  const started = new Set<string>()
  const programOf = new Map<string, string>()
  /** The calls of the latest answer, until its turn ends. */
  let latest: RecordedCall[] = []
  let requests = 0
  let wrappingUp = false

  for (const { type, data } of events) {
    if (type === 'request/start') {
      requests++
      latest = []
    } else if (type === 'assistant/message') {
      latest = toolCallsOf(data.message).map(({ id, name, arguments: args }, index) => {
        const call = { name, arguments: args, step: requests, place: index + 1, stopped: true, ranCommand: false }
        calls.set(id, call)
        return call
      })
    } else if (type === 'tool/code-dispatch') programOf.set(data.callId, data.parentCallId)
    else if (type === 'tool/start') {
      const call = calls.get(programOf.get(data.callId) ?? data.callId)
      started.add(data.callId)
      if (call) call.ranCommand ||= data.effects.some(({ kind }) => kind === 'run')
    } else if (type === 'tool/result') {
      const call = calls.get(data.callId)
      if (!call) continue
      const result = comparableOf(data)
      const neverTakenUp = !latest.includes(call) && !started.has(data.callId)
      if (data.meta?.interrupted) call.stopped = result.isError
      else Object.assign(call, { result, stopped: neverTakenUp || (wrappingUp && result.denied) })
    } else if (type === 'turn/end') {
      const cutShort = data.reason.kind === 'aborted' || data.reason.kind === 'blocked'
      for (const call of latest) call.stopped ||= cutShort && wasCancelled(call)
      latest = []
      wrappingUp = false
    } else wrappingUp ||= type === 'turn/wrap-up'
  }
  return calls
}

function wasCancelled({ result }: RecordedCall): boolean {
  return !result || (result.isError && /\b(cancelled|withdrawn)\b/i.test(textOf(result.content)))
}
