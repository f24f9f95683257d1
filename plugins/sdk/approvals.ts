import type { Agent } from './agent.ts'
import type { Awaitable, JsonObject } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { NoInput } from './rpc.ts'
import type { Confinement } from './sandbox.ts'
import type { FileProblem } from './settings.ts'
import type { CallPreview, Effect, ToolExecution } from './tools.ts'
import type { Workspace } from './workspace.ts'

export const PERMISSION_MODES = ['read-only', 'ask', 'auto', 'full'] as const
export type PermissionMode = (typeof PERMISSION_MODES)[number]

/** Why a call asks. The window words each cause in the user's language. */
export type AskCause =
  | 'edit'
  | 'outside-workspace'
  | 'protected-file'
  | 'secret-file'
  | 'secret-variable'
  | 'command'
  | 'no-sandbox'
  | 'writes-only'
  | 'unconfined'
  | 'unparsed-command'
  | 'network'
  | 'registries'
  | 'unknown-effects'
  | 'undo-workspace'
  | 'undo-files'
  | 'undo-names'
  | 'undo-failed'
  | 'rule'
  | 'plugin'

/** A standing permission, as the user gave it. */
export type GrantRule =
  /** A file, or a folder with all that is in it. Among the rules for all folders, `.` is the open one. */
  | { kind: 'read' | 'write'; path: string }
  /**
   * A simple command that starts with these words, or, if `exact`, is these words. With `sandboxed`, only in the sandbox
   * or under the write guard.
   */
  | { kind: 'run'; words: string[]; exact: boolean; sandboxed?: true }
  | { kind: 'net'; host: string }
  | { kind: 'tool' | 'variable'; name: string }

export const GRANT_SCOPES = ['once', 'session', 'workspace', 'everywhere'] as const
export type GrantScope = (typeof GRANT_SCOPES)[number]

export type Verdict =
  | { kind: 'allow' }
  /** `rules` is what would have to be granted for the call not to ask. It is empty if nothing can be. */
  | { kind: 'ask'; cause: AskCause; reason: string; rules: GrantRule[] }
  | { kind: 'deny'; reason: string }

export interface Restriction {
  /** Calls are judged and confined as in this mode, where the session's own is wider. */
  mode?: PermissionMode
  /** Absolute paths that no command can change, in any mode. */
  readOnly?: string[]
  /** The rules saved for the session, the workspace and all folders do not count, and none can be saved. Conferred ones count. */
  conferredOnly?: boolean
}

/** All that an agent may do now. */
export interface Rights extends Required<Restriction> {
  grants: GrantRule[]
}

export function narrowerMode(a: PermissionMode, b: PermissionMode): PermissionMode {
  return PERMISSION_MODES.indexOf(a) < PERMISSION_MODES.indexOf(b) ? a : b
}

export interface Permissions {
  /** What the session's mode and the user's grants say of the call's effects. */
  judge(exec: ToolExecution): Promise<Verdict>
  /** Whether the call is known to change no file: for a command, because the sandbox lets it write none. */
  onlyReads(exec: ToolExecution): Promise<boolean>
  /** Whether commands with these effects would run in the sandbox. */
  confines(call: Pick<ToolExecution, 'agent' | 'effects'>): Promise<boolean>
  /** Whether they would run under the write guard, which holds where they write and nothing else. */
  guardsWrites(call: Pick<ToolExecution, 'agent' | 'effects'>): Promise<boolean>
  /** What an allowed call's commands must run under, as it was judged. Nothing means all the user's access. */
  confinementOf(exec: ToolExecution<unknown>): Promise<Confinement | undefined>
  /** The sandbox for a program that Bridle runs for an agent, in any mode. It writes the workspace only if that is asked for and the mode lets it. */
  sandboxFor(agent: Agent, access: 'read' | 'write'): Promise<Confinement>
  /** Narrows what a session's mode allows, in the sandbox too. */
  restrict(restriction: (agent: Agent) => Restriction): Disposer
  /** Folders outside the workspace that an agent's tools and commands may read without asking. */
  lend(folders: (agent: Agent) => string[]): Disposer
  /** Rules that the user gave somewhere else than in a dialog of this session, such as in a bot's form. */
  confer(rules: (agent: Agent) => GrantRule[]): Disposer
  rightsOf(agent: Agent): Rights
  /** The rules that are saved for a workspace, and for all folders. */
  rulesIn(workspace: Workspace): GrantRule[]
  grant(agent: Agent, scope: Exclude<GrantScope, 'once'>, rules: GrantRule[]): void
}

export type PolicedCall = Pick<ToolExecution, 'name' | 'effects'> & {
  agent: Pick<Agent, 'workspace'> & { id?: string }
}

export interface PolicyRule {
  kind: 'read' | 'write' | 'command' | 'host' | 'tool'
  pattern: string
  reason?: string
  /** The file that it comes from, if that is not policy.yaml. */
  file?: string
  /** It denies nothing: a call that it matches asks, except in `full`. */
  asks?: boolean
}

export interface PolicyStatus {
  file: string
  rules: PolicyRule[]
  problems: FileProblem[]
}

/** The owner's `policy.yaml`, and the rule that the agent cannot write Bridle's own files. */
export interface Policy {
  /** The reason to deny the call, or nothing. */
  check(call: PolicedCall): Promise<string | undefined>
  /** The reason to ask about a call that passed `check`, or nothing. */
  reasonToAsk(call: PolicedCall): Promise<string | undefined>
  /** While the file is invalid, why every call is denied. */
  fault(): string | undefined
  /** For tools that walk folders: a test of whether a real path may not be read. */
  readDenials(workspace: Workspace): (path: string) => boolean
  /** Whether it denies any path or host. */
  limitsProcesses(workspace: Workspace): boolean
  deniesHost(this: void, host: string, workspace?: Workspace): boolean
  /** Adds rules to a workspace. They are asked for as each turn starts, and on `setup/changed`. */
  narrow(rules: (workspace: Workspace) => Promise<PolicyRule[]>): Disposer
  /** Resolves once those are known. `check` and `limitsIn` see to that themselves. */
  learn(workspace: Workspace): Promise<void>
  /** The denials as they stand on disk now, Bridle's own files included. `deniesHost` is absent if none is denied. */
  limitsIn(
    workspace: Workspace,
  ): Promise<Pick<Confinement, 'readOnly' | 'hidden'> & Partial<Pick<Policy, 'deniesHost'>>>
}

/** All that a dialog shows. */
export interface ApprovalPrompt {
  callId: string
  toolName: string
  toolLabel?: string
  arguments: JsonObject
  effects: Effect[]
  cause: AskCause
  reason: string
  rules: GrantRule[]
  preview?: CallPreview
  /** The hosts that `PACKAGE_REGISTRIES` stands for, if it is among the effects. */
  registries?: string[]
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
    /** Bail. The agent for which this one's rules are saved, if it only has them from there. */
    'permissions/holder'(agent: Agent): Agent | undefined
    /** The pipeline logs `approval/asked` and `approval/decided` around it, and saves a lasting grant. */
    'approval/request'(request: ApprovalRequest, next: () => Promise<ApprovalAnswer>): Awaitable<ApprovalAnswer>
  }
}

declare module './rpc.ts' {
  interface RpcFeeds {
    'policy.status'(input: NoInput): PolicyStatus
  }
}
