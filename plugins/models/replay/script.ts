// What a rerun takes from a recording.
import {
  type ContentBlock,
  type CutOff,
  type LlmFailure,
  type Message,
  type SessionEvent,
  type SessionEventMap,
  textOf,
  type ToolResultBlock,
  type TurnEndReason,
} from '#sdk'
import { type Call, callsIn, followCalls, outcomeOf, resultOf } from '#sdk/shared'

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
  /** What the user wrote, and what subagents reported. Notes from plugins are written afresh. */
  inputs: Message[]
  /** The note that opened or prolonged the turn, for when no plugin writes it again. */
  wakingNote?: Message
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
  /** The workspace as the model was told of it. */
  root?: string
  turns: RecordedTurn[]
  calls: Map<string, RecordedCall>
}

export function comparableOf(data: SessionEventMap['tool/result']): Outcome {
  const result = resultOf(data)
  return { content: result.content, isError: result.isError, denied: outcomeOf(result) === 'denied' }
}

/** `cwd` is missing in the output of `run --json`, and is a later one after an import. */
export function readScript(events: readonly SessionEvent[], cwd?: string): Script {
  const system = events.find((event) => event.type === 'request/header')?.data.system ?? ''
  return { root: /^Workspace: (.+)$/m.exec(system)?.[1] ?? cwd, turns: readTurns(events), calls: readCalls(events) }
}

function isInput({ source }: Message): boolean {
  return source.kind === 'user' || (source.kind === 'plugin' && source.plugin === 'subagent')
}

function readTurns(events: readonly SessionEvent[]): RecordedTurn[] {
  const turns: RecordedTurn[] = []
  let preset = 'standard'
  let requests = 0
  let compactions: RecordedStep['compactions'] = []
  // A rerun has its own notes from plugins, so a summary that ended at one ends at the message before it.
  const beforeNote = new Map<string, string>()
  const waking = new Set<string>()
  let latestId = ''

  for (const { type, data } of events) {
    const turn = turns.at(-1)
    const step = turn?.steps.at(-1)
    if (type === 'session/choices' || type === 'request/sections') preset = data.preset ?? preset
    else if (type === 'inbox/add' && data.wakes) waking.add(data.message.id)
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
    } else if (type === 'user/message' && isInput(data.message)) {
      step.inputs.push(data.message)
      latestId = data.message.id
    } else if (type === 'user/message') {
      beforeNote.set(data.message.id, latestId)
      if (waking.has(data.message.id)) step.wakingNote = data.message
    } else if (type === 'assistant/message') {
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
  const calls = new Map<string, Call>()
  const recorded = new Map<string, RecordedCall>()
  /** The calls of the latest answer, until its turn ends. */
  let latest: RecordedCall[] = []
  let requests = 0
  let wrappingUp = false

  for (const event of events) {
    const { type, data } = event
    const call = followCalls(calls, event)
    // What a program's call does counts as the program's.
    const outer = call && recorded.get(call.parentCallId ?? call.callId)
    if (outer && call.start) outer.ranCommand ||= call.start.effects.some(({ kind }) => kind === 'run')
    if (type === 'request/start') {
      requests++
      latest = []
    } else if (type === 'assistant/message') {
      latest = callsIn(event).map(({ callId, name, arguments: args }, index) => {
        const made = { name, arguments: args, step: requests, place: index + 1, stopped: true, ranCommand: false }
        recorded.set(callId, made)
        return made
      })
    } else if (type === 'tool/result' && outer) {
      const result = comparableOf(data)
      const neverTakenUp = !latest.includes(outer) && !call.start
      // A rerun starts no subagent that could be stopped.
      const isLeftOut = neverTakenUp || (wrappingUp && result.isError) || outer.name === 'subagent_stop'
      if (data.meta?.interrupted) outer.stopped = result.isError
      else Object.assign(outer, { result, stopped: isLeftOut })
    } else if (type === 'turn/end') {
      const cutShort = data.reason.kind === 'aborted' || data.reason.kind === 'blocked'
      for (const made of latest) made.stopped ||= cutShort && wasCancelled(made)
      latest = []
      wrappingUp = false
    } else wrappingUp ||= type === 'turn/wrap-up'
  }
  return recorded
}

function wasCancelled({ result }: RecordedCall): boolean {
  return !result || (result.isError && /\b(cancelled|withdrawn)\b/i.test(textOf(result.content)))
}
