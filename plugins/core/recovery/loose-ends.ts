import { type Json, type Projection, type SessionEventMap, type StepRef, textOf, toolCallsOf } from '#sdk'

const OUTPUT_TAIL_CHARS = 4000
const MAX_ACTED = 50
const MAX_SUBJECT_CHARS = 200

/** A call that the model made and that has no result yet. */
export interface OpenCall {
  callId: string
  name: string
  arguments: string
  /** How far it got. From `acting` on, it may have changed something. */
  stage: 'made' | 'logged' | 'asking' | 'reading' | 'acting'
  /** The command or path that it was acting on. */
  subject?: string
  evidence?: Json
  output: string
  /** The program that made it, if the model did not. */
  parentCallId?: string
  /** For a program that has started: the latest of its finished calls that may have changed something. */
  acted?: string[]
}

/** What the latest step would leave unfinished, were its process to die now. */
export interface LooseEnds {
  at: StepRef
  partialText: string
  calls: OpenCall[]
}

declare module '#sdk/session' {
  interface ProjectionStates {
    looseEnds: LooseEnds
  }
}

function tidy({ turn, step }: StepRef, calls: OpenCall[] = []): LooseEnds {
  return { at: { turn, step }, partialText: '', calls }
}

function update(state: LooseEnds, callId: string, change: (call: OpenCall) => Partial<OpenCall>): LooseEnds {
  return { ...state, calls: state.calls.map((call) => (call.callId === callId ? { ...call, ...change(call) } : call)) }
}

function without(state: LooseEnds, closed: string): LooseEnds {
  return { ...state, calls: state.calls.filter(({ callId }) => callId !== closed) }
}

function noteActed(state: LooseEnds, { callId, message, meta }: SessionEventMap['tool/code-result']): LooseEnds {
  const call = state.calls.find((each) => each.callId === callId)
  if (!call?.parentCallId || call.stage !== 'acting') return state
  const failed = meta?.exitCode || message.content.some((block) => block.type === 'tool-result' && block.isError)
  const ending = failed ? 'failed' : 'done'
  const subject = (call.subject ?? '').slice(0, MAX_SUBJECT_CHARS).toWellFormed()
  const line = `${call.name} ${subject}: ${meta?.interrupted ? textOf(message.content) : ending}`
  return update(state, call.parentCallId, ({ acted = [] }) => ({ acted: [...acted, line].slice(-MAX_ACTED) }))
}

export const looseEnds: Projection<'looseEnds'> = {
  key: 'looseEnds',
  stateVersion: 2,
  init: () => tidy({ turn: 0, step: 0 }),
  apply(state, { type, data }) {
    switch (type) {
      // The calls of a copied log belong to the session that it was copied from.
      case 'session/forked':
      case 'session/imported':
        return tidy(state.at)
      case 'request/start':
      case 'request/error':
        return tidy(data)
      case 'assistant/chunk':
        return data.chunk.type === 'text-delta' ? { ...state, partialText: state.partialText + data.chunk.text } : state
      case 'assistant/message':
        return tidy(
          data,
          toolCallsOf(data.message).map((call) => ({
            callId: call.id,
            name: call.name,
            arguments: call.arguments,
            stage: 'made',
            output: '',
          })),
        )
      case 'tool/call':
        return update(state, data.callId, () => ({ stage: 'logged' }))
      // A call that asks for more while it runs has acted all the same.
      case 'approval/asked':
        return update(state, data.callId, ({ stage }) => ({ stage: stage === 'acting' ? stage : 'asking' }))
      case 'approval/decided':
        return update(state, data.callId, ({ stage }) => ({ stage: stage === 'acting' ? stage : 'logged' }))
      case 'tool/start':
        return update(state, data.callId, (call) => {
          const acts = data.effects.filter(({ kind }) => kind !== 'read')
          const [subject] = acts.flatMap((effect) =>
            effect.kind === 'run' ? effect.command : 'path' in effect ? effect.path : [],
          )
          const args = data.arguments ? JSON.stringify(data.arguments) : call.arguments
          if (data.program) return { stage: 'acting', acted: [] }
          return { stage: acts.length > 0 ? 'acting' : 'reading', subject, evidence: data.evidence, arguments: args }
        })
      case 'tool/output':
        return update(state, data.callId, ({ output }) => ({ output: (output + data.text).slice(-OUTPUT_TAIL_CHARS) }))
      case 'tool/result':
        return without(state, data.callId)
      case 'tool/code-dispatch':
        return { ...state, calls: [...state.calls, { ...data, stage: 'logged', output: '' }] }
      case 'tool/code-result':
        return without(noteActed(state, data), data.callId)
      default:
        return state
    }
  },
}
