import type { Rights, Spend, SubagentTask } from '#sdk'

/** What an unattended parent might do when it started a subagent. */
export type Bounds = Pick<Rights, 'mode' | 'conferredOnly' | 'grants'>

export interface Task extends SubagentTask {
  preset?: string
  /** The name of a role. */
  subagent_type?: string
}

/** A subagent, as its parent's log knows it. */
export interface Delegation {
  callId: string
  sessionId: string
  description: string
  background: boolean
}

/** `paused` and `interrupted` work goes on with the parent. The last three are final. */
export type SubagentState = 'running' | 'asking' | 'paused' | 'interrupted' | 'done' | 'failed' | 'stopped'

export function isFinal(state: SubagentState): boolean {
  return state === 'done' || state === 'failed' || state === 'stopped'
}

export interface SubagentStatus {
  sessionId: string
  state: SubagentState
  /** One line: its latest call or words. */
  activity: string
  spent: Pick<Spend, 'tokens' | 'cost'>
  /** Once it is over: its last words, and why it failed. */
  answer?: string
  failure?: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'subagents.stop'(input: { sessionId: string }): void
  }
  interface RpcFeeds {
    /** The child of a session's call. `null` if there is none: not yet, not any more, or the log is a copy. */
    'subagents.status'(input: { sessionId: string; callId: string }): SubagentStatus | null
    /** How many results a session expects by message. */
    'subagents.inBackground'(input: { sessionId: string }): number
  }
}
