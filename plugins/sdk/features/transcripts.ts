// A session outside the store: as a file, as a rerun, and as the requests that it made.
import type { Agent } from '../agent.ts'
import { UsageError } from '../errors.ts'
import type { ModelRequest } from '../llm.ts'
import type { SessionEvent, TurnEndReason } from '../session-events.ts'
import type { Session } from '../session.ts'

/** An exported session, of which only the first line has been read. */
export interface Recording {
  sessionId: string
  /** Absent in the output of `run --json`, which has no header line. */
  cwd?: string
  /** Its events and attachments. Going through them reads and checks the file, and throws a UsageError that names a faulty line. */
  contents: Iterable<SessionEvent | Uint8Array>
}

export interface Transcripts {
  /** JSON Lines without their line ends: the header, the events, then the attachments. */
  export(sessionId: string): Iterable<string>
  read(file: string): Promise<Recording>
  /** A new session, in which nothing that was recorded grants anything. All of it is stored, or none. */
  import(recording: Recording, cwd: string): Promise<Session>
}

/** The first point at which a rerun went another way. */
export interface Divergence {
  /** The number of the recording's model call. */
  step: number
  /** Where, such as `model call 2, tool call 1: read {…}`. */
  summary: string
  /** A unified diff from what was recorded to what happened. */
  patch: string
  /** The tool call whose result differs, and its place among those of the step. */
  call?: { place: number; name: string }
  /** How the rerun's turn ended, if that is what differs. */
  ending?: TurnEndReason
}

export interface Rerun {
  agent: Agent
  /** Runs every turn, or stops at the first divergence. `answer` is the text of the last one served. */
  play(this: void): Promise<{ steps: number; answer: string; divergence?: Divergence }>
}

export interface Replay {
  /** A new session in `cwd` whose model is the recording. */
  prepare(recording: Recording, cwd: string): Promise<Rerun>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    transcripts: Transcripts
    replay: Replay
  }
}

/** The request of a session's `step`th model call, counting from 1. Each retry is a call. */
export function requestAt(session: Session, step: number | string): ModelRequest {
  const starts = session.ofType('request/start')
  const start = starts[Number(step) - 1]
  if (start) return session.deriveRequest(start.seq)
  if (starts.length === 0) throw new UsageError(`Session ${session.id} has not called a model yet.`)
  throw new UsageError(`Session ${session.id} has no step ${step}. Give a number from 1 to ${starts.length}.`)
}
