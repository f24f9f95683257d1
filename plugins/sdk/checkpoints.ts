import type { Agent } from './agent.ts'
import type { Session } from './session.ts'
import type { FsTarget } from './workspace.ts'

/** What lies at a path. `blob` is the SHA-256 of a file's bytes or of a link's target; `mode` is the permission bits. */
export type FileState = { kind: 'file' | 'link'; blob: string; mode: number } | { kind: 'folder' }

export interface FileChange {
  /** Relative to the workspace, or absolute if it lies outside. */
  path: string
  /** Absent if nothing was there. */
  before?: FileState
  after?: FileState
  /** Someone else may have had a part in it, so it is never reverted unasked. */
  contested?: true
}

export type UncoveredReason = 'ignored' | 'too-large' | 'denied' | 'unreadable'

/** Something that an undo cannot bring back. */
export type CheckpointGap =
  | { reason: UncoveredReason; path: string }
  | { reason: 'huge-workspace' | 'background' }
  | { reason: 'failed'; message: string }

export interface TurnChanges {
  turn: number
  /** The net change of each path. A folder is listed only if nothing in it is. */
  files: (FileChange & { undone: boolean })[]
  gaps: CheckpointGap[]
}

/** Some of a session's changes. Each field narrows them. */
export interface ChangeSelection {
  turn?: number
  /** Those logged after this seq. */
  since?: number
  paths?: string[]
}

export interface RevertRequest extends ChangeSelection {
  direction: 'undo' | 'redo'
  /** The conflicts to overwrite, as they were shown. A file that has changed again since is left alone. */
  overwrite?: Pick<Conflict, 'path' | 'current'>[]
}

export interface Conflict {
  path: string
  /** It was changed after the agent's change, or while the agent worked on it. */
  cause: 'since' | 'during'
  current?: FileState
  /** What the revert would put there. */
  target?: FileState
}

export interface RevertOutcome {
  reverted: string[]
  /** Left as they are. */
  conflicts: Conflict[]
  failures: { path: string; message: string }[]
}

export interface Checkpoints {
  /** The turns that changed files, oldest first. Imported events count for nothing. */
  changes(session: Session): TurnChanges[]
  /** The paths that undoing these changes would put back. */
  changedPaths(session: Session, selection: ChangeSelection): string[]
  /** Throws CHECKPOINT_PRUNED. */
  content(blob: string): Promise<Uint8Array>
  /** What `revert` would leave alone. It changes no file. */
  conflicts(agent: Agent, request: RevertRequest): Promise<Conflict[]>
  /** Logs what it did and tells the model. Throws SESSION_BUSY or CHECKPOINT_PRUNED before it changes anything. */
  revert(agent: Agent, request: RevertRequest): Promise<RevertOutcome>
  /** Counts what `write` does to one file as part of a turn, so that undoing it meets no conflict. Throws SESSION_BUSY. */
  amend(agent: Agent, turn: number, file: FsTarget, write: () => Promise<void>): Promise<void>
}

declare module './session-events.ts' {
  interface SessionEventMap {
    /** What a call changed. A long list is split over several events. */
    'checkpoint/changes': { turn: number; callId: string; changes: FileChange[]; gaps: CheckpointGap[] }
    /** Follows the `turn/end` of a turn that changed files. `paths` holds the first few of `count`. */
    'checkpoint/turn': { turn: number; count: number; paths: string[]; complete: boolean }
    /** `displaced` is someone else's version that was overwritten. Going the other way brings it back. */
    'checkpoint/revert': Pick<RevertRequest, 'direction' | 'turn' | 'since'> & {
      files: { path: string; displaced?: { state?: FileState } }[]
    }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    checkpoints: Checkpoints
  }
}
