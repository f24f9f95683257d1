// Merges a worktree's work into the branch of the repository's own folder.
import { BridleError, type Context, type GitOutcome, hasConflicts, splitAddress } from '#sdk'
import { readGit } from '#sdk/node'
import { integrate } from '#sdk/node/git-merge'
import { assertSettled, countCommits, readRef } from '#sdk/node/git-refs'
import { resolve } from '#sdk/node/paths'
import type { Merging } from './index.ts'
import { exists, list } from './trees.ts'

export interface MergePlan {
  /** The addresses of the worktree and of the repository's own folder. */
  path: string
  main: string
  /** What to open afterwards: the same subfolder, in the repository's own folder. */
  folder: string
  /** A short hash if no branch is checked out. */
  branch: string
  into: string
  commits: number
  /** The first of the worktree's uncommitted files, and how many there are. */
  uncommitted: string[]
  uncommittedCount: number
}

const MAX_NAMED = 200

export async function planMerge({ git, workspaces }: Context, inside: string): Promise<MergePlan> {
  const workspace = workspaces.of(inside)
  const trees = await list(workspace)
  const [main, own] = [trees[0]!, trees.find(({ current }) => current)]
  if (!own || own.main)
    throw new BridleError('NO_WORKTREE', 'This is the repository’s own folder. Choose a worktree under Show worktrees.')
  if (!main.branch)
    throw new BridleError('GIT_DETACHED', `No branch is checked out in ${main.path}. Switch to one there first.`)
  const [status, mainStatus, prefix] = await Promise.all([
    git.status(own.path),
    git.status(main.path),
    readGit(workspace, 'rev-parse', ['--show-prefix']),
  ])
  assertSettled(status)
  if (mainStatus.operation || hasConflicts(mainStatus))
    throw new BridleError(
      'GIT_UNFINISHED',
      `A merge or a rebase is unfinished in ${main.path}. Finish or abort it there.`,
    )
  const subfolder = resolve(splitAddress(main.path).root, prefix.slice(0, -1))
  return {
    path: own.path,
    main: main.path,
    folder: (await exists(workspace, subfolder)) ? workspace.origin + subfolder : main.path,
    branch: status.branch,
    into: main.branch,
    commits: await countCommits(workspace, [`refs/heads/${main.branch}..HEAD`]),
    uncommitted: status.files.slice(0, MAX_NAMED).map(({ path }) => path),
    uncommittedCount: status.files.length,
  }
}

export async function mergeBack(ctx: Context, { path: inside, into, message, stash }: Merging): Promise<GitOutcome> {
  const { git, workspaces } = ctx
  const plan = await planMerge(ctx, inside)
  if (plan.into !== into) throw new BridleError('GIT_MOVED', `${into} is not checked out any more. Try again.`)
  if (message && plan.uncommittedCount > 0)
    await git.perform(plan.path, 'commit', async ({ run }) => {
      await run(['add', '--all'])
      await run(['commit', '--cleanup=whitespace', `--message=${message}`])
    })
  const { branch, detached, commit } = await git.status(plan.path)
  const named = detached
    ? undefined
    : await readRef(workspaces.of(plan.main), `refs/heads/${branch}`, ['refname:short'])
  // A stash or a merge may take a subfolder away, so git runs at the top.
  return git.perform(plan.main, 'merge', (job) =>
    integrate(job, { revision: named?.[0] ?? commit!, how: 'merge', stash }),
  )
}
