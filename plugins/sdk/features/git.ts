import type { Disposer } from '../registry.ts'
import type { Workspace } from '../workspace.ts'

export type GitChange = 'added' | 'modified' | 'deleted' | 'renamed' | 'untracked' | 'conflicted'

export interface GitFile {
  /** Relative to the workspace, with forward slashes. */
  path: string
  /** What a renamed file was called. */
  from?: string
  staged?: GitChange
  unstaged?: GitChange
}

/** What git has begun, and waits to have continued or aborted. */
export type GitOperation = 'merge' | 'rebase' | 'cherry-pick' | 'revert' | 'am'

export interface GitUpstream {
  /** Such as `origin/main`. */
  name: string
  /** As of the last fetch. */
  ahead: number
  behind: number
}

export interface GitStatus {
  /** A short hash when no branch is checked out. */
  branch: string
  detached?: true
  /** Absent before the first commit. */
  commit?: string
  /** Absent too if the branch that it followed is gone. */
  upstream?: GitUpstream
  operation?: GitOperation
  files: GitFile[]
  /** There are more files than are listed. */
  truncated: boolean
  /** What git proposes for the commit that ends a merge, a cherry-pick or a revert. */
  mergeMessage?: string
}

export const GIT_TASKS = [
  'stage',
  'commit',
  'fetch',
  'push',
  'switch',
  'branch',
  'merge',
  'stash',
  'resolve',
  'worktree',
  'pullRequest',
] as const
export type GitTask = (typeof GIT_TASKS)[number]

/** It travels as an argument, and Windows allows a command line 32,767 characters. */
export const MAX_COMMIT_MESSAGE_CHARS = 20_000

/** How the name of a stash begins that Bridle made, to get changes out of the way. */
export const SET_ASIDE = 'Set aside'

export function hasConflicts({ files }: GitStatus): boolean {
  return files.some(({ unstaged }) => unstaged === 'conflicted')
}

/** How a merge, a rebase or the return of a stash ended. */
export interface GitOutcome {
  result: 'done' | 'unchanged' | 'conflicts'
  /** Changes that were set aside for it are still in the stash. */
  stashed?: boolean
}

export interface GitJob {
  workspace: Workspace
  /** Aborts when the user stops the task. */
  signal: AbortSignal
  /** Runs git as the user would. Throws GIT_FAILED, or GIT_DIRTY if uncommitted changes are in the way. */
  run(this: void, args: string[]): Promise<string>
  /** As it is now, with every file. Throws outside a repository. */
  status(this: void): Promise<GitStatus>
}

/** The user's own git. Nothing that a model or a foreign plugin can start may call `perform`. */
export interface Git {
  /** Tasks take turns, show their progress and can be stopped. One that talks to a remote may ask for a password. */
  perform<Result>(cwd: string, task: GitTask, work: (job: GitJob) => Promise<Result>): Promise<Result>
  status(cwd: string): Promise<GitStatus>
  /** Resolves once the tasks that change this folder's files or index have ended. */
  settled(cwd: string): Promise<unknown>
  /** Calls back whenever the repository may have changed. It fits `rpc.state`. */
  follow(this: void, refresh: () => void, place: { cwd: string }): Disposer
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** Ends the task of this kind, or all, with their hooks. */
    'git.stop'(input: { cwd: string; task?: GitTask }): void
    /** Without `paths`, everything. */
    'git.stage'(input: { cwd: string; paths?: string[] }): void
  }
  interface RpcFeeds {
    /** `null` outside a repository. */
    'git.status'(input: { cwd: string }): GitStatus | null
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    git: Git
  }
  interface Events {
    /** The user changed files of this workspace through the window. */
    'workspace/edited'(root: string): void
  }
}
