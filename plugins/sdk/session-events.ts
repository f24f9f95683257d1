import type { ApprovalPrompt, ApprovalOutcome, GrantScope, PermissionMode } from './approvals.ts'
import type { LlmFailure, ReasoningEffort, RequestHeader, TokenUsage } from './llm.ts'
import type { Json, JsonObject, Message } from './messages.ts'
import type { Effect } from './tools.ts'

export interface StepRef {
  turn: number
  step: number
}

export type CancelCause = { kind: 'user' | 'parent' | 'disposed' }

/** A plugin stopped the turn. `code` tells the window and the command line which way to go on. */
export type Blocked = { kind: 'blocked'; reason?: string; code?: string; detail?: JsonObject }

export type TurnEndReason =
  | { kind: 'completed' | 'max-tokens' | 'interrupted' }
  | { kind: 'aborted'; reason: CancelCause }
  | Blocked
  | { kind: 'error'; error: { message: string; code?: string } }

export interface InboxEntry {
  message: Message
  target: 'next-turn' | 'next-step'
  /** Whether it wakes an idle agent. */
  wakes: boolean
}

/** What a session chose for itself. Whatever it leaves out comes from the settings, as they were at its first turn. */
export interface SessionChoices {
  /** `provider/model` */
  model?: string
  reasoningEffort?: ReasoningEffort
  mode?: PermissionMode
  preset?: string
  /** The agent only reads until the user accepts its plan. */
  plan?: boolean
  /** Files and folders that nothing in the session may change: absolute, or relative to the workspace. */
  readOnly?: string[]
}

/** Puts one message in place of the messages from `first` to `last`, for the model alone. */
export interface ReplacedSpan {
  first: string
  last: string
  message: Message
}

/** `call` names the tool whose call the model was writing. No call of such an answer is kept. */
export type CutOff = { call?: string }

/** The vocabulary of the log. A plugin adds its own types by declaration merging; readers pass over unknown ones. */
export interface SessionEventMap {
  'session/title': { title: string; by: 'user' | 'auto' }
  'session/archive': { archived: boolean }
  'session/choices': SessionChoices
  /** What the settings gave the session at its first turn. It keeps that, whatever they say later. */
  'session/defaults': Pick<SessionChoices, 'model' | 'reasoningEffort' | 'mode' | 'preset'>
  /** The session works in another folder from here on. In a copied log it moves nothing. */
  'session/moved': { from: string; to: string }
  /** The events before this one were copied from another session of this home. */
  'session/forked': { from: string; seq: number }
  /** The events before this one came from a file. They grant nothing, and none of their calls is ever taken up. */
  'session/imported': { from: string }
  /** In a child's log, and in its parent's. */
  'session/parent': { sessionId: string }
  'session/child': { sessionId: string }

  /** An entry leaves the inbox by `inbox/remove`, or as the `user/message` with its id. */
  'inbox/add': InboxEntry
  'inbox/remove': { id: string }

  /** `messageId` is the message that the turn opens with. Without one, it goes on with the work of the turn before. */
  'turn/start': { turn: number; messageId?: string }
  'turn/end': { turn: number; reason: TurnEndReason }
  /** The user asked for no step after the current one, or that wish is over. */
  'turn/pause': { requested: boolean }
  'step/start': StepRef
  'step/end': StepRef
  'user/message': { message: Message }

  /** Logged only when it differs from the one before. */
  'request/header': RequestHeader
  /** After each header: the parts of its `system`, which blank lines join, and the plugin that gave each. */
  'request/sections': { preset: string; sections: { name: string; plugin: string; length: number }[] }
  /** After each header: the plugin that gave each of its tools. */
  'request/tools': { owners: Record<string, string> }
  /** One call of the model. Chunks of an earlier attempt at the step are void from here on. */
  'request/start': StepRef
  /** The provider has the request, and keeps it waiting. */
  'request/queued': StepRef
  'request/error': StepRef & { failure: LlmFailure }
  'request/retry': StepRef & { attempt: number; maxAttempts: number; delayMs: number; failure: LlmFailure }
  /** Streamed text so far, in batches. The step's `assistant/message` holds all of it and supersedes them. */
  'assistant/chunk': StepRef & { chunk: { type: 'text-delta' | 'reasoning-delta'; index: number; text: string } }
  /** `cutOff` is present if the answer ran into the output limit. */
  'assistant/message': StepRef & { message: Message; usage?: TokenUsage; cutOff?: CutOff }
  /** `report` is for the chat: how many messages were trimmed or summarised, and the tokens before and after. */
  'context/replace': {
    spans: ReplacedSpan[]
    report?: { kind: 'trim' | 'summary'; count: number; before: number; after: number }
  }
  /** A call of the model that is no step of the conversation, such as a summary, and what it answered. */
  'request/aside': { purpose: string; text: string; usage?: TokenUsage }

  /** The call entered the pipeline. */
  'tool/call': StepRef & { callId: string; name: string; arguments: string }
  /** The call was allowed and its body is about to run. `arguments` is present if a plugin rewrote them. */
  'tool/start': { callId: string; effects: Effect[]; arguments?: JsonObject; evidence?: Json; program?: true }
  /** Live output of a running call. Its `tool/result` supersedes it. */
  'tool/output': { callId: string; text: string }
  /** `meta` is for the tool's view and never reaches the model. */
  'tool/result': StepRef & { callId: string; message: Message; meta?: JsonObject }
  /** `tool/call` and `tool/result` for a call that a program made. The model sees neither. */
  'tool/code-dispatch': { parentCallId: string; callId: string; name: string; arguments: string }
  'tool/code-result': { callId: string; message: Message; meta?: JsonObject }

  'approval/asked': ApprovalPrompt
  'approval/decided': { callId: string; outcome: ApprovalOutcome; scope?: GrantScope; feedback?: string }

  /** A listener or guard changed or vetoed what would have happened without it. */
  'plugin/decision': { plugin: string; event: string; summary: string; callId?: string }

  /** The model saw this version of a file or, without one, saw that the file is gone. */
  'file/seen': { path: string; version?: string }
  'todo/write': { todos: Todo[] }
}

export interface Todo {
  content: string
  status: 'pending' | 'in_progress' | 'completed'
}

export type SessionEventType = keyof SessionEventMap

/** `seq` counts from 1 without gaps; `time` is in milliseconds since the epoch. */
export type SessionEvent<Type extends SessionEventType = SessionEventType> = {
  [Each in Type]: { type: Each; seq: number; time: number; data: SessionEventMap[Each] }
}[Type]
