import { BridleError, codeOf, type GitJob, type GitOutcome, messageOf, type Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { applyStash, stashAll } from '#sdk/node/git-merge'
import { assertSettled, readRef } from '#sdk/node/git-refs'

export interface Stash {
  hash: string
  message: string
  /** Where it was made. */
  branch?: string
  time: number
}

/** The newest first. */
export async function listStashes(workspace: Workspace): Promise<Stash[]> {
  if (!(await readRef(workspace, 'refs/stash', []))) return []
  const log = await readGit(workspace, 'log', ['--walk-reflogs', '-z', '--format=%H%n%ct%n%gs', 'refs/stash', '--'])
  return log
    .split('\0')
    .slice(0, -1)
    .map((record) => {
      const [hash = '', seconds, subject = ''] = record.split('\n')
      const [, branch, message = subject] = /^(?:WIP on|On) ([^:]+): (.*)/.exec(subject) ?? []
      return { hash, message, branch, time: Number(seconds) * 1000 }
    })
}

export async function save(job: GitJob, message: string): Promise<void> {
  const status = await job.status()
  assertSettled(status)
  if (!status.commit) throw new BridleError('NO_COMMIT', 'This branch has no commit yet. Commit first.')
  if (!(await stashAll(job, message))) throw new BridleError('NO_CHANGES', 'There are no changes to stash.')
}

export async function restore(job: GitJob, hash: string, pop: boolean): Promise<GitOutcome> {
  assertSettled(await job.status())
  return applyStash(job, pop ? 'pop' : 'apply', await nameOf(job.workspace, hash)).catch((error: unknown) => {
    if (codeOf(error) !== 'GIT_DIRTY' && !messageOf(error).includes('already exists, no checkout')) throw error
    throw new BridleError(
      'GIT_DIRTY',
      `Your present changes are in the way, so the stash is kept. Commit or stash them first. ${messageOf(error)}`,
    )
  })
}

export async function drop({ workspace, run }: GitJob, hash: string): Promise<void> {
  await run(['stash', 'drop', await nameOf(workspace, hash)])
}

async function nameOf(workspace: Workspace, hash: string): Promise<string> {
  const index = (await listStashes(workspace)).findIndex((stash) => stash.hash === hash)
  if (index < 0) throw new BridleError('NO_STASH', 'That stash is not there any more.')
  return `stash@{${index}}`
}
