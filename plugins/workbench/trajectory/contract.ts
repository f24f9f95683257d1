// What the two halves say to each other. The window only ever holds a page of rows and one selection.
import type { LlmFailure, Message, RequestHeader, SessionEvent, SessionEventMap, TokenUsage } from '#sdk'
import type { CallOutcome } from '#sdk/shared'
import type { Language } from '#sdk/shared/labels'

export const LANES = ['model', 'tool', 'approval', 'retry'] as const
export type Lane = (typeof LANES)[number]

export type RowKind =
  | 'turn'
  | 'step'
  | 'setup'
  | 'prompt'
  | 'note'
  | 'reasoning'
  | 'answer'
  | 'call'
  | 'approval'
  | 'decision'
  | 'retry'
  | 'compaction'
  | 'child'
  | 'files'
  | 'ending'
  | 'event'

/** One answer gives both a `reasoning` and an `answer` row, so the seq alone names none. */
export interface RowRef {
  sessionId: string
  seq: number
  kind: RowKind
}

export interface Row extends RowRef {
  /** A number, or the name of a tool, plugin or type of event. */
  name: string
  /** One line: its beginning, or the part around what was searched for. */
  text: string
  /** How many children deep it lies. */
  depth: number
  /** It happened within a program. */
  nested?: boolean
  /** The number of the model call that it belongs to. */
  step?: number
  durationMs?: number
  state?: 'running' | Exclude<CallOutcome, 'done'>
  child?: { sessionId: string; open: boolean }
}

export interface ListQuery {
  sessionId: string
  search: string
  /** The children that are open. A search looks in all of them. */
  opened: string[]
  language: Language
}

export interface RowPage {
  total: number
  from: number
  rows: Row[]
}

/** A stretch of the timeline, which leaves out the time between turns. */
export interface Bar {
  lane: Lane
  startMs: number
  endMs: number
  seq: number
}

export interface Timeline {
  turns: number
  steps: number
  durationMs: number
  totals: Record<Lane, number>
  bars: Bar[]
}

export type TokenPart = 'system' | 'tools' | Message['source']['kind']

export interface RequestChanges {
  fields: { name: string; before: string; after: string }[]
  systemPatch?: string
  tools: Record<'added' | 'removed' | 'changed', string[]>
  /** `shown` is the latest few. */
  messages: Record<'appended' | 'replaced' | 'removed', { count: number; shown: Message[] }>
}

export interface StepReport {
  model: string
  startedAt: number
  timing: Record<Lane, number>
  failure?: LlmFailure
  /** The provider's own counts. */
  usage?: TokenUsage
  estimates: Record<TokenPart, number>
  /** Absent for the first request. */
  changes?: RequestChanges
  decisions: (SessionEventMap['plugin/decision'] & { tool?: string })[]
}

export interface RequestParts {
  route: Omit<RequestHeader, 'system' | 'tools'>
  sections: { name?: string; plugin?: string; text: string }[]
  tools: (RequestHeader['tools'][number] & { plugin?: string })[]
  messageCount: number
  /** The latest ones. */
  messages: Message[]
}

export interface StepAddress {
  sessionId: string
  step: number
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The first row of the list that is at or after an event of the session. */
    'trajectory.locate'(input: ListQuery & { seq: number }): { index: number; row: Row } | null
    /** `cut` is set if the JSON is too long to show whole. */
    'trajectory.json'(input: StepAddress): { json: string; cut: boolean }
  }
  interface RpcFeeds {
    'trajectory.timeline'(input: { sessionId: string }): Timeline
    'trajectory.rows'(input: ListQuery & { from: number; count: number }): RowPage
    /** The events that a row stands for. */
    'trajectory.events'(input: { sessionId: string; seq: number }): SessionEvent[]
    'trajectory.step'(input: StepAddress): StepReport
    'trajectory.request'(input: StepAddress & { messages: number }): RequestParts
  }
}
