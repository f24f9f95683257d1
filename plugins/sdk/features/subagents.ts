// Subagents that a plugin starts. Each start is a call of the `subagent` tool, with its limits and the parent's rights.
import type { Agent } from '../agent.ts'
import type { ToolResult } from '../tools.ts'

export interface SubagentTask {
  description: string
  prompt: string
  model?: string
  fork?: boolean
  background?: boolean
  /** The description or the id of an earlier subagent, which gets the prompt as a further message. */
  to?: string
}

/** What a subagent is. It only ever has fewer tools than its parent. */
export interface SubagentRole {
  name: string
  instructions: string
  tools?: string[]
  without: string[]
}

export interface DelegationOptions {
  signal: AbortSignal
  role?: SubagentRole
  /** Runs before the subagent is given the task. */
  prepare?(child: Agent): Promise<void>
}

export interface Subagents {
  /** A task in the background keeps the parent's turn going, and opens one if there is none. */
  delegate(parent: Agent, task: SubagentTask, options: DelegationOptions): Promise<ToolResult>
  /** Ends its present task. A further message has it go on. */
  stop(child: Agent): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    subagents: Subagents
  }
}
