import type { Context, SessionChoices } from '#sdk'
import type { Call } from './script.ts'

export interface Trial {
  ctx: Context
  /** An empty workspace, for this check alone. */
  cwd: string
  /** A folder beside the workspace, which no command is granted. */
  outside: string
  /** Has the script make these calls in a new session there, and gives the text of each result. */
  turn(this: void, calls: Call[], choices?: SessionChoices): Promise<string[]>
  /** Aborts when the check is over, however that came about. */
  signal: AbortSignal
}

export interface Check {
  topic: string
  seconds?: number
  /** Says what it saw work, or throws. */
  run(trial: Trial): Promise<string>
}

/** This machine has no such part, which is no fault of Bridle's. */
export class Absent extends Error {}

export function expectIn(text: string | undefined, wanted: string): void {
  if (!text?.includes(wanted)) throw new Error(`Expected "${wanted}", and got: ${text ?? ''}`)
}
