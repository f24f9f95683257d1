export type GitChange = 'added' | 'modified' | 'deleted' | 'renamed' | 'untracked' | 'conflicted'

export interface GitFile {
  /** Relative to the workspace, with forward slashes. */
  path: string
  /** What a renamed file was called. */
  from?: string
  staged?: GitChange
  unstaged?: GitChange
}

export interface GitStatus {
  /** A short hash when no branch is checked out. */
  branch: string
  files: GitFile[]
  /** There are more files than are listed. */
  truncated: boolean
  /** What git proposes for the commit that ends a merge, a cherry-pick or a revert. */
  mergeMessage?: string
}

declare module '../rpc.ts' {
  interface RpcFeeds {
    /** `null` outside a repository. */
    'git.status'(input: { cwd: string }): GitStatus | null
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** The user changed files of this workspace through the window. */
    'workspace/edited'(root: string): void
  }
}
