import type { PermissionMode } from './approvals.ts'
import type { conversationEvents } from './events/conversation.ts'
import type { EventsOf } from './events/define.ts'
import type { sharedEvents } from './events/shared.ts'
import type { ReasoningEffort } from './llm.ts'
import type { JsonObject, Message } from './messages.ts'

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

/** The data of each type of event, as [its definition](events/define.ts) gives it. Readers pass over types that they do not know. */
export interface SessionEventMap extends EventsOf<typeof conversationEvents>, EventsOf<typeof sharedEvents> {}

export interface Todo {
  content: string
  status: 'pending' | 'in_progress' | 'completed'
}

export type SessionEventType = keyof SessionEventMap

/** `seq` counts from 1 without gaps; `time` is in milliseconds since the epoch. */
export type SessionEvent<Type extends SessionEventType = SessionEventType> = {
  [Each in Type]: { type: Each; seq: number; time: number; data: SessionEventMap[Each] }
}[Type]
