import type { Exit } from './confine.ts'

export interface Limits {
  steps: number
  seconds: number
}

export interface Assignment {
  prompt: string
  cwd: string
  /** An empty folder. */
  home: string
  limits: Limits
  /** Keeps a line of the transcript. */
  record(line: string): void
}

export interface Counts {
  /** Answers of the model. */
  steps: number
  /** Cached or not, and with those of summaries. */
  inputTokens: number
  outputTokens: number
  calls: number
  /** Calls that were refused or failed, and commands that ended with a status other than 0. */
  failedCalls: number
  approvals: number
}

export interface Outcome extends Counts {
  answer: string
  /** Why the harness stopped, unless the model ended its turn. */
  stopped?: string
}

export interface Harness {
  name: string
  run(assignment: Assignment): Promise<Outcome>
}

export const STEP_LIMIT = 'step limit'

export function emptyOutcome(): Outcome {
  return { steps: 0, inputTokens: 0, outputTokens: 0, calls: 0, failedCalls: 0, approvals: 0, answer: '' }
}

export function withExit(outcome: Outcome, { code, stderr, timedOut }: Exit): Outcome {
  if (timedOut) return { ...outcome, stopped: 'time limit' }
  return { ...outcome, stopped: outcome.stopped ?? (code === 0 ? undefined : stderr.trim() || `exit status ${code}`) }
}
