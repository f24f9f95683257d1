import { type Json, type Projection, type StepRef, toolCallsOf } from '#sdk'

const OUTPUT_TAIL_CHARS = 4000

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

export const looseEnds: Projection<'looseEnds'> = {
  key: 'looseEnds',
  stateVersion: 1,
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
      case 'approval/asked':
        return update(state, data.callId, () => ({ stage: 'asking' }))
      case 'approval/decided':
        return update(state, data.callId, () => ({ stage: 'logged' }))
      case 'tool/start':
        return update(state, data.callId, (call) => {
          const acts = data.effects.filter(({ kind }) => kind !== 'read')
          const [subject] = acts.flatMap((effect) =>
            effect.kind === 'run' ? effect.command : 'path' in effect ? effect.path : [],
          )
          const args = data.arguments ? JSON.stringify(data.arguments) : call.arguments
          return { stage: acts.length > 0 ? 'acting' : 'reading', subject, evidence: data.evidence, arguments: args }
        })
      case 'tool/output':
        return update(state, data.callId, ({ output }) => ({ output: (output + data.text).slice(-OUTPUT_TAIL_CHARS) }))
      case 'tool/result':
        return { ...state, calls: state.calls.filter(({ callId }) => callId !== data.callId) }
      default:
        return state
    }
  },
}
