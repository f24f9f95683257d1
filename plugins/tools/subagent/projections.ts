import { type Projection, type SubagentRole, textOf, type TurnEndReason } from '#sdk'
import { type Call, callsIn, oneLine } from '#sdk/shared'
import type { Bounds, Delegation, SubagentState } from './contract.ts'

export interface TrackedDelegation extends Delegation {
  /** Its call has no result yet, so that is where the answer will go. */
  awaited: boolean
  reported: boolean
}

/** How far a subagent has come. */
export interface Assignment {
  activity: string
  lastWords: string
  ending?: TurnEndReason
  /** Those of the unattended turn that started it. They outlast that turn. */
  bounds?: Bounds
  role?: SubagentRole
}

declare module '#sdk/session' {
  interface ProjectionStates {
    delegations: TrackedDelegation[]
    /** `null` in any session but a subagent's. */
    assignment: Assignment | null
  }
}

/** The id of the message that carries a result. That it is in the log is what makes it arrive once. */
export function reportIdOf({ callId }: Delegation): string {
  return `subagent:${callId}`
}

function amend(
  all: TrackedDelegation[],
  matches: (delegation: TrackedDelegation) => boolean,
  change: Partial<TrackedDelegation>,
): TrackedDelegation[] {
  return all.some(matches)
    ? all.map((delegation) => (matches(delegation) ? { ...delegation, ...change } : delegation))
    : all
}

export const delegations: Projection<'delegations'> = {
  key: 'delegations',
  onCopy: 'reset',
  init: () => [],
  apply(all, { type, data }) {
    switch (type) {
      case 'subagent/started':
        return [...all, { ...data, awaited: !data.background, reported: false }]
      case 'tool/result':
      case 'tool/code-result':
        // A program's calls are named after its own, and end with it.
        return amend(all, ({ callId }) => callId === data.callId || callId.startsWith(`${data.callId}.`), {
          awaited: false,
        })
      case 'subagent/collected':
        return amend(all, ({ callId }) => callId === data.callId, { reported: true })
      case 'inbox/add':
        return amend(all, (delegation) => reportIdOf(delegation) === data.message.id, { reported: true })
      default:
        return all
    }
  },
}

export const assignment: Projection<'assignment'> = {
  key: 'assignment',
  onCopy: 'reset',
  init: () => null,
  apply(state, event) {
    const { type, data } = event
    if (type === 'subagent/task') return { activity: '', lastWords: '', bounds: data.bounds, role: data.role }
    if (!state) return null
    switch (type) {
      case 'turn/start':
        return { ...state, ending: undefined }
      case 'turn/end':
        return { ...state, ending: state.ending ?? data.reason }
      case 'subagent/stopped':
        return { ...state, ending: { kind: 'aborted', reason: { kind: 'user' } } }
      case 'assistant/message': {
        const words = textOf(data.message.content).trim()
        return words ? { ...state, lastWords: words, activity: oneLine(words) } : state
      }
      case 'tool/call':
      case 'tool/code-dispatch':
        return { ...state, activity: oneLine(`${data.name} ${subjectOf(callsIn(event)[0]!)}`) }
      default:
        return state
    }
  },
}

export function stateOf({ ending }: Assignment, running: boolean, openCalls: Call[]): SubagentState {
  if (running) return openCalls.some(({ state }) => state === 'asking') ? 'asking' : 'running'
  switch (ending?.kind) {
    case undefined:
    case 'interrupted':
      return 'interrupted'
    case 'completed':
      return 'done'
    case 'aborted':
      return ending.reason.kind === 'disposed' ? 'interrupted' : 'stopped'
    case 'blocked':
      return ending.code === 'PAUSED' ? 'paused' : 'failed'
    default:
      return 'failed'
  }
}

export function failureOf({ ending }: Assignment): string | undefined {
  if (ending?.kind === 'error') return ending.error.message
  if (ending?.kind === 'blocked') return ending.reason ?? 'A plugin stopped its turn.'
  return ending?.kind === 'max-tokens' ? "Its answer was cut off at the model's output limit." : undefined
}

/** The first text among a call's arguments, which is usually its path or command. */
function subjectOf({ args }: Call): string {
  return Object.values(args).find((value) => typeof value === 'string') ?? ''
}
