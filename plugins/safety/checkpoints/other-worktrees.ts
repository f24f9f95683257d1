// Worktrees share a repository, so work in one shows among the differences around a call in another.
import { basename, dirname } from 'node:path'
import { isWithin } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import type { Attributed } from './attribution.ts'
import type { Disk } from './disk.ts'
import { nearestDotGit } from './repositories.ts'
import { blobOf, type Difference } from './states.ts'

/** What each worktree has for itself. */
const OWN_FILES = /^(index|[A-Z_]+|logs[\\/]HEAD|(rebase-merge|rebase-apply|sequencer)([\\/].+)?)$/
const SIGN_OF_WORK = /^(.+?)[\\/](index|logs[\\/]HEAD)$/

/** Takes out what Git did in a worktree outside the workspace: its index, its HEAD and the branch that it is on. */
export async function withoutOtherWorktrees(
  disk: Disk,
  differences: Attributed[],
  repositoryOf: (path: string) => string | undefined,
): Promise<Attributed[]> {
  let rest = differences
  for (const sign of differences) {
    const folder = SIGN_OF_WORK.exec(sign.path)?.[1]
    const repository = folder && repositoryOf(folder)
    if (!repository || !(await isElsewhere(disk, repository, folder)) || !(await isGitsWork(disk, sign))) continue
    const branch = /^ref: (.+)/.exec(await disk.textAt(join(folder, 'HEAD')))?.[1]
    const refs =
      branch && basename(sign.path) === 'HEAD' ? [join(repository, branch), join(repository, 'logs', branch)] : []
    const isTheirs = ({ path, before }: Difference): boolean =>
      (isWithin(folder, path) && OWN_FILES.test(path.slice(folder.length + 1))) ||
      refs.some((ref) => (before ? path === ref : isWithin(path, ref)))
    // Once the branch may have been packed, it cannot be kept apart from the others.
    const isPacked = refs.length > 0 && differences.some(({ path }) => path === join(repository, 'packed-refs'))
    rest = rest.flatMap((each) => (!isTheirs(each) ? [each] : isPacked ? [{ ...each, contested: true }] : []))
  }
  return rest
}

/** Whether a folder of the repository is that of a worktree outside the workspace. */
async function isElsewhere(disk: Disk, repository: string, folder: string): Promise<boolean> {
  const isOutside = async (dotGit: string): Promise<boolean> =>
    !isWithin(disk.workspace.root, dotGit) && dotGit !== (await nearestDotGit(disk))
  if (folder === repository) return basename(folder) === '.git' && isOutside(folder)
  if (dirname(folder) !== join(repository, 'worktrees')) return false
  return isOutside(resolve(folder, (await disk.textAt(join(folder, 'gitdir'))).trim()))
}

/** A sound index, or a log that has only grown. Damage is neither. */
async function isGitsWork({ blobs }: Disk, { path, before, after }: Difference): Promise<boolean> {
  const [from, to] = [blobOf(before), blobOf(after)]
  if (!from || !to || from === to) return false
  if (basename(path) === 'index') return after?.kind === 'file' && Boolean(after.staged)
  return (await blobs.get(to)).indexOf(await blobs.get(from)) === 0
}
