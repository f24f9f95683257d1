import {
  BridleError,
  codeOf,
  type GitJob,
  type GitOutcome,
  hasConflicts,
  MAX_EDITED_BYTES,
  messageOf,
  type Workspace,
} from '#sdk'
import { type GitVersion, readGit } from '#sdk/node'
import { untilConflict } from '#sdk/node/git-merge'

export interface FileConflict {
  /** Whether each side has the file. */
  ours: boolean
  theirs: boolean
  /** The file on disk is text that the editor can open. */
  editable: boolean
  /** If both sides have a submodule here, the commit of each. */
  commits?: { ours: string; theirs: string }
}

const SUBMODULE = '160000'

export async function describe(workspace: Workspace, path: string): Promise<FileConflict> {
  const [{ ours, theirs }, text] = await Promise.all([sidesOf(workspace, path), textOf(workspace, path)])
  const commits =
    ours?.mode === SUBMODULE && theirs?.mode === SUBMODULE ? { ours: ours.hash, theirs: theirs.hash } : undefined
  return { ours: Boolean(ours), theirs: Boolean(theirs), editable: text !== undefined, commits }
}

export async function take(job: GitJob, path: string, side: 'ours' | 'theirs'): Promise<void> {
  const { workspace, run } = job
  const sides = await sidesOf(workspace, path)
  const version = sides[side]
  const literal = `:(literal)${path}`
  if (!version) await run(['rm', '--quiet', '--force', '--', literal])
  else if (version.mode === SUBMODULE) {
    // Staging a submodule would take whichever commit it has checked out.
    const name = await readGit(workspace, 'ls-files', ['-z', '--full-name', '--', literal])
    await run(['update-index', '--cacheinfo', `${SUBMODULE},${version.hash},${name.split('\0')[0]}`])
    await moveSubmodule(job, path, sides[side === 'ours' ? 'theirs' : 'ours'], version)
  } else {
    await run(['checkout', `--${side}`, '--', literal])
    await run(['add', '--force', '--', literal])
  }
}

export async function goOn(job: GitJob): Promise<GitOutcome> {
  const status = await job.status()
  if (hasConflicts(status)) throw new BridleError('GIT_UNFINISHED', 'Resolve every conflict first.')
  if (!status.operation) return { result: 'unchanged' }
  // The resolution left nothing of the commit. Only a rebase passes over that by itself.
  const open = status.operation === 'am' || status.mergeMessage !== undefined
  const empty = open && !['merge', 'rebase'].includes(status.operation) && !status.files.some(({ staged }) => staged)
  return { result: await untilConflict(job, [status.operation, empty ? '--skip' : '--continue']) }
}

export async function abort({ run, status }: GitJob): Promise<void> {
  const now = await status()
  if (now.operation) await run([now.operation, '--abort'])
  // The conflicts of a stash belong to no operation.
  else if (hasConflicts(now)) await run(['reset', '--merge'])
}

/** Left at the rejected commit, it would show as a change, and staging that would undo the choice. */
async function moveSubmodule(
  { run }: GitJob,
  path: string,
  from: GitVersion | undefined,
  to: GitVersion,
): Promise<void> {
  const inside = ['-C', `./${path}`]
  const head = await run([...inside, 'rev-parse', 'HEAD']).catch(() => '')
  if (head.trim() !== from?.hash) return
  await run([...inside, 'checkout', '--quiet', '--no-overwrite-ignore', '--detach', to.hash]).catch(
    (error: unknown) => {
      throw new BridleError(
        'GIT_FAILED',
        `${path} is resolved, but its folder still has the other commit. Run git submodule update before you stage it. ${messageOf(error)}`,
      )
    },
  )
}

async function sidesOf(workspace: Workspace, path: string): Promise<{ ours?: GitVersion; theirs?: GitVersion }> {
  const listing = await readGit(workspace, 'ls-files', ['-z', '--unmerged', '--', `:(literal)${path}`])
  const rows = [...listing.matchAll(/(\d+) (\w+) (\d)\t([^\0]*)\0/g)].filter((row) => row[4] === path)
  if (rows.length === 0) throw new BridleError('NO_CONFLICT', `${path} has no conflict any more.`)
  const [ours, theirs] = ['2', '3'].map((stage) => {
    const row = rows.find((each) => each[3] === stage)
    return row && { mode: row[1]!, hash: row[2]! }
  })
  return { ours, theirs }
}

async function textOf({ fs, root }: Workspace, path: string): Promise<string | undefined> {
  const target = await fs.resolve(`./${path}`, { cwd: root })
  const node = await fs.inspect(target)
  if (node?.type !== 'file' || node.size > MAX_EDITED_BYTES) return undefined
  return fs.readText(target).catch((error: unknown) => {
    if (codeOf(error) !== 'FS_BINARY') throw error
    return undefined
  })
}
