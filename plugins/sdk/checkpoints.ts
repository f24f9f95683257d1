import type { Agent } from './agent.ts'
import type { Session } from './session.ts'
import type { FsTarget } from './workspace.ts'

/** What lies at a path. `blob` is the SHA-256, keyed for a secret file, of its bytes or of a link's target. */
export type FileState =
  /** `mode` is the permission bits. Two versions of Git's index are the same if `staged` is. */
  { kind: 'file' | 'link'; blob: string; mode: number; staged?: string } | { kind: 'folder'; mode?: number }

export interface FileChange {
  /** Relative to the workspace, or absolute if it lies outside. */
  path: string
  /** Absent if nothing was there. */
  before?: FileState
  after?: FileState
  /** Someone else may have had a part in it, so it is never reverted unasked. */
  contested?: true
  /** It is probably the call's, but nothing proves it. */
  unsure?: true
  /** The user saved the file after this, while the call still ran. */
  earlier?: true
  /** The folder, such as `.git`, if it is one of a repository's own files. */
  repository?: string
  /** The main file, if it is one of a SQLite database's files. Those that did not change are logged too. */
  database?: string
  /** The ignored folder, such as `dist`, if it lies in one that builds write to. Undo asks once for the folder. */
  output?: string
}

/** What a file held for a while, as when another program saved it during a command that then overwrote it. */
export interface FileVersion {
  path: string
  state: Exclude<FileState, { kind: 'folder' }>
  /** When it was seen. */
  time: number
}

export type UncoveredReason = 'ignored' | 'too-large' | 'denied' | 'unreadable'

/** Something that an undo cannot bring back. */
export type CheckpointGap =
  /** One that `isNew` was made by the call, and one that `isGone` was deleted by it. */
  | { reason: UncoveredReason; path: string; isNew?: true; isGone?: true }
  | { reason: 'huge-workspace' | 'background' }
  /** What a `pending` call changed is looked for again before the next call or revert. */
  | { reason: 'failed' | 'pending'; message: string }

/** Nobody expects dependencies and build output back, and a background job's changes are listed as they are found. */
export function isExpectedGap({ reason }: CheckpointGap): boolean {
  return reason === 'ignored' || reason === 'background'
}

/** The dependencies and build output that were deleted. Nobody expects them back, but everybody wants to be told. */
export function deletedForGood(gaps: CheckpointGap[]): string[] {
  return gaps.flatMap((gap) => (gap.reason === 'ignored' && gap.isGone ? gap.path : []))
}

export interface Standing {
  undone: boolean
  /** The user chose to leave it out of an undo. */
  kept?: true
  /** The user reverted it by name, so a redo of the rest of its turn leaves it undone. */
  rejected?: true
}

export interface TurnChanges {
  turn: number
  /** The net change of each path. A folder is listed only if nothing in it is. */
  files: (FileChange & Standing)[]
  /** The repositories whose commits, branches, stash, index or settings changed. */
  repositories: ({ path: string } & Standing)[]
  gaps: CheckpointGap[]
  /** The seq of the last undo of it, whole or not, unless it was redone since. */
  undoneAt?: number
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
  /** Files and repositories to leave as they are. */
  keep?: string[]
  /** The conflicts that the user has seen and does not want overwritten. The log has them as kept. */
  declined?: string[]
  /** Works out the outcome, and changes nothing. */
  dryRun?: boolean
}

export interface Conflict {
  path: string
  /**
   * It was changed after the agent's change, while the agent worked on it, or between two of the agent's changes, of
   * which the later is undone in any case. One that is `unsure` is probably the agent's.
   */
  cause: 'since' | 'during' | 'between' | 'unsure'
  /** It stands for all of a repository's state, and `current` is only a fingerprint. */
  isRepository?: true
  /** It is a folder of build output, and stands for these files in it. */
  files?: string[]
  /** The deleted branches and tags, and `stash`, that come back although the repository is kept. */
  rescued?: string[]
  /** What is there if it is kept. */
  current?: FileState
  /** What the revert would put there. */
  target?: FileState
}

export interface RevertOutcome {
  reverted: string[]
  /** Left as they are. */
  conflicts: Conflict[]
  /** One that `isInUse` can be reverted once the program that holds it open has closed it. */
  failures: { path: string; message: string; isInUse?: true }[]
}

/** Someone else's version, which a revert overwrote. Going the other way brings it back. */
export interface Displaced {
  state?: FileState
  /** What took its place, if that merges it with the logged version. */
  merged?: FileState
}

export interface Checkpoints {
  /** The turns that changed files, oldest first. Imported events count for nothing. */
  changes(session: Session): TurnChanges[]
  /** The paths that undoing these changes would put back. */
  changedPaths(session: Session, selection: ChangeSelection): string[]
  /** How the agent last left a file, not counting what is undone. */
  lastChangeOf(session: Session, path: string): { turn: number; after?: FileState } | undefined
  /** Throws CHECKPOINT_PRUNED. */
  content(blob: string): Promise<Uint8Array>
  /** Whether it is the content of an ignored or a secret file, which the model may never have seen. */
  isPrivate(blob: string): Promise<boolean>
  /** What the user should be asked about before `revert`. It changes no file. */
  conflicts(agent: Agent, request: RevertRequest): Promise<Conflict[]>
  /** Logs what it did and tells the model. Throws SESSION_BUSY or CHECKPOINT_PRUNED before it changes anything. */
  revert(agent: Agent, request: RevertRequest): Promise<RevertOutcome>
  /** The replaced versions that no undo brings back, in the order of the log. */
  versions(session: Session): FileVersion[]
  /** What it replaces joins the versions. Throws SESSION_BUSY or CHECKPOINT_PRUNED. */
  restoreVersion(agent: Agent, version: { path: string; blob: string }): Promise<void>
  /**
   * Counts what a sandboxed command changes, outside any call, as part of the running turn. `work` is told whether
   * undo could take back all that it might do, and should write nothing otherwise. With `paths`, it changes only those.
   */
  cover<Result>(
    agent: Agent,
    command: string,
    work: (isCovered: boolean) => Promise<Result>,
    paths?: string[],
  ): Promise<Result>
  /**
   * Keeps one file as it is before and after `write`, and gives the two blobs. With a `turn`, the write counts as part
   * of it, so that undoing it meets no conflict. Throws SESSION_BUSY.
   */
  amend(
    agent: Agent,
    turn: number | undefined,
    file: FsTarget,
    write: () => Promise<void>,
  ): Promise<{ before?: string; after?: string }>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    checkpoints: Checkpoints
  }
}

declare module './rpc.ts' {
  interface RpcMethods {
    'checkpoints.revert'(input: RevertRequest & { sessionId: string }): RevertOutcome
  }
}
