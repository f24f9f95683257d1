// What the plugins of the Git view share.
import type { LucideIcon } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import type { GitOutcome, GitStatus } from '../features/git.ts'
import type { Label } from './window.ts'

export interface GitViewProps {
  cwd: string
  status: GitStatus
}

export interface CommitActionProps extends GitViewProps {
  /** What the message box holds at this moment. */
  read(this: void): string
  write(this: void, message: string): void
}

export interface GitQuestion<Choice extends string> {
  title: string
  description: ReactNode
  /** Buttons after Cancel, the main one last. */
  choices: { value: Choice; label: string; danger?: boolean }[]
}

export interface GitReport {
  tone: 'success' | 'warning' | 'error'
  text: string
}

export interface GitView {
  /** Opens the Git view, at a `gitPage` or at `changes`. */
  show(this: void, page?: string): void
  /** Does what the user asked for, and tells in the Git view how it ended. Never rejects. Resolves to whether it threw nothing. */
  perform(this: void, cwd: string, work: () => Promise<GitReport | string | void>): Promise<boolean>
  /** Nothing if the user cancels. */
  ask<Choice extends string>(this: void, question: GitQuestion<Choice>): Promise<Choice | undefined>
  /** Whether to go on with staging these files, or all, or with a commit. It asks only where there is a reason. */
  confirm(this: void, cwd: string, step: 'stage' | 'commit', paths?: string[]): Promise<boolean>
  /** Whether git may change the files of these folders. It asks if a session works there, or an editor has unsaved text. */
  mayChangeFiles(this: void, ...folders: string[]): Promise<boolean>
  /** Tries without stashing. If uncommitted changes are in the way, it asks, and tries again with. */
  withStash<Result>(this: void, attempt: (stash: boolean) => Promise<Result>): Promise<Result | undefined>
  /** Words an outcome, with `done` for a success. It turns to the list of conflicts if there are any. */
  reportOf(this: void, outcome: GitOutcome | undefined, done: string): GitReport | undefined
}

declare module './slots.ts' {
  interface Slots {
    /** A page of the Git view, beside Changes. */
    gitPage: { label: Label; view: ComponentType<GitViewProps> }
    /** A row under the name of the branch. */
    gitToolbar: { view: ComponentType<GitViewProps> }
    /** An item in the menu beside the name of the branch. It runs the action with its id. */
    gitMenu: { icon: LucideIcon; label: Label }
    /** Above the commit message. `commit` does what the Commit button does, and says whether it committed. */
    gitNotice: { view: ComponentType<GitViewProps & { commit(this: void): Promise<boolean> }> }
    /** Beside the Commit button. The row wraps, so a part as wide as it goes below. */
    commitAction: { view: ComponentType<CommitActionProps> }
  }
}

declare module './window.ts' {
  interface ActionArguments {
    /** Opens a file that is in conflict, in the way that suits it. */
    'git.openConflict': { path: string }
    /** Opens a commit's files and their diffs. */
    'git.openCommit': { hash: string; title: string; stash?: boolean }
    /** Pushes the branch under its own name, whichever branch it follows, and then says whether that went through. */
    'git.publish': { onEnd(this: void, pushed: boolean): void }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    gitView: GitView
  }
}
