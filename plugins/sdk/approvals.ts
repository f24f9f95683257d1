import type { Agent } from './agent.ts'
import type { Awaitable, JsonObject } from './messages.ts'
import type { CallPreview, Effect, ToolExecution } from './tools.ts'
import type { Workspace } from './workspace.ts'

export const PERMISSION_MODES = ['read-only', 'ask', 'auto', 'full'] as const
export type PermissionMode = (typeof PERMISSION_MODES)[number]

/** Why a call asks. The window words each cause in the user's language. */
export type AskCause =
  | 'edit'
  | 'outside-workspace'
  | 'protected-file'
  | 'command'
  | 'no-sandbox'
  | 'unparsed-command'
  | 'network'
  | 'unknown-effects'
  | 'plugin'

/** A standing permission, as the user gave it. */
export type GrantRule =
  /** A file, or a folder with all that is in it. */
  | { kind: 'read' | 'write'; path: string }
  /** A simple command that starts with these words, or, if `exact`, is these words. */
  | { kind: 'run'; words: string[]; exact: boolean }
  | { kind: 'net'; host: string }
  | { kind: 'tool'; name: string }

export type GrantScope = 'once' | 'session' | 'workspace'

export type Verdict =
  | { kind: 'allow' }
  /** `rules` is what would have to be granted for the call not to ask. It is empty if nothing can be. */
  | { kind: 'ask'; cause: AskCause; reason: string; rules: GrantRule[] }
  | { kind: 'deny'; reason: string }

export interface Permissions {
  /** What the session's mode and the user's grants say of the call's effects. */
  judge(exec: ToolExecution): Promise<Verdict>
  /** Whether the call is known to change no file. */
  onlyReads(exec: ToolExecution): Promise<boolean>
  grant(agent: Agent, scope: Exclude<GrantScope, 'once'>, rules: GrantRule[]): void
}

/** The owner's `policy.yaml`, and the rule that the agent cannot write Bridle's own files. */
export interface Policy {
  /** The reason to deny the call, or nothing. */
  check(exec: ToolExecution): Promise<string | undefined>
  /** For tools that walk folders: a test of whether a real path may not be read. */
  readDenials(workspace: Workspace): (path: string) => boolean
}

/** All that a dialog shows. */
export interface ApprovalPrompt {
  callId: string
  toolName: string
  arguments: JsonObject
  effects: Effect[]
  cause: AskCause
  reason: string
  rules: GrantRule[]
  preview?: CallPreview
}

export interface ApprovalRequest extends ApprovalPrompt {
  agent: Agent
  signal: AbortSignal
}

export type ApprovalOutcome = 'allowed-once' | 'rejected' | 'cancelled' | 'unavailable'
export type ApprovalAnswer = ApprovalOutcome | { outcome: ApprovalOutcome; scope?: GrantScope; feedback?: string }

declare module '@deepseek-ai/cordis' {
  interface Context {
    permissions: Permissions
    policy: Policy
  }
  interface Events {
    /** The pipeline logs `approval/asked` and `approval/decided` around it, and saves a lasting grant. */
    'approval/request'(request: ApprovalRequest, next: () => Promise<ApprovalAnswer>): Awaitable<ApprovalAnswer>
  }
}
