import type { Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { resolve } from '#sdk/node/paths'

export interface Worktree {
  path: string
  /** Absent when no branch is checked out. */
  branch?: string
  /** The repository's own folder. */
  main: boolean
  /** The open folder lies in it. */
  current: boolean
  /** Its folder is gone. */
  missing: boolean
}

/** The repository's own folder comes first. */
export async function list(workspace: Workspace): Promise<Worktree[]> {
  const [records, top] = await Promise.all([
    readGit(workspace, 'worktree'),
    readGit(workspace, 'rev-parse', ['--show-toplevel']),
  ])
  return records
    .trimEnd()
    .split('\n\n')
    .map((record, index) => {
      const path = resolve(/^worktree (.*)/.exec(record)![1]!)
      const branch = /^branch refs\/heads\/(.*)/m.exec(record)?.[1]
      return {
        path: workspace.origin + path,
        branch,
        main: index === 0,
        current: path === resolve(top.slice(0, -1)),
        missing: /^prunable/m.test(record),
      }
    })
}

export async function exists({ fs, root }: Workspace, path: string): Promise<boolean> {
  return Boolean(await fs.inspect(await fs.resolve(path, { cwd: root })))
}
