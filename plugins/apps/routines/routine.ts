import type { z } from 'zod'
import type { NoInput } from '#sdk'
import type { Waiting } from '#sdk/shared'
import type { draftInput } from './inputs.ts'

export const MAX_NAME_CHARS = 80
export const MAX_PROMPT_CHARS = 20_000
/** Missed firings are counted no further than this. */
export const MAX_COUNTED = 1000

/** All that the user decides of a routine. */
export type RoutineDraft = z.infer<typeof draftInput>
export type Timing = Pick<RoutineDraft, 'schedule' | 'timeZone'>
export type Schedule = Timing['schedule']

/** How far a schedule has got. All of these are milliseconds since the epoch. */
export interface Cursor {
  /** Intervals count from here. */
  anchor: number
  /** Absent while it is paused, and when no firing is left. */
  nextAt?: number
  /** What the clock said when `nextAt` was worked out. */
  setAt: number
  /** The `dueAt` of the latest firing. */
  lastDueAt?: number
}

/** A clock that has gone back by more than a day was wrong before, so the schedule does not wait for it to catch up. */
export function wasCorrected({ setAt }: Cursor, now: number): boolean {
  return now < setAt - 24 * 60 * 60_000
}

export interface Routine extends RoutineDraft {
  id: string
  paused: boolean
  cursor: Cursor
}

export interface Firing {
  /** Of the first, if it stands for several. */
  dueAt: number
  /** How many firings it stands for. None for a run that the user started. */
  count: number
}

/** A run is `waiting` while another process holds its bot's conversation. */
export type RunState = 'running' | 'waiting' | 'done' | 'failed' | 'stopped' | 'interrupted'

export interface Run extends Firing {
  /** Also the id of the bot's task, which makes it safe to hand over again. */
  id: string
  state: RunState
  startedAt: number
  /** The bot's answer, or what went wrong. */
  text: string
}

export function isOpen(run: Run | undefined): run is Run {
  return run?.state === 'running' || run?.state === 'waiting'
}

export interface RoutineRow extends Routine {
  lastRun?: Run
}

export type Proposal = Waiting<{
  sessionId: string
  /** Absent where the user picks the bot. */
  botId?: string
  draft: Omit<RoutineDraft, 'botId'>
}>

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Without an id it makes a routine. */
    'routines.save'(input: { id?: string; draft: RoutineDraft }): Routine
    'routines.pause'(input: { id: string; paused: boolean }): void
    'routines.run'(input: { id: string }): void
    'routines.delete'(input: { id: string }): void
    /** Without a draft it declines the proposal. */
    'routines.answer'(input: { id: string; draft?: RoutineDraft }): void
    'routines.setStartAtLogin'(input: { enabled: boolean }): void
  }
  interface RpcFeeds {
    /** Oldest first. */
    'routines.list'(input: { botId: string }): RoutineRow[]
    /** Newest first. */
    'routines.history'(input: { id: string }): Run[]
    'routines.proposals'(input: { sessionId: string }): Proposal[]
    /** `enabled` is absent where Bridle cannot start at login. */
    'routines.startAtLogin'(input: NoInput): { enabled?: boolean }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'routines/changed'(): void
    'routines/login-changed'(): void
  }
}
