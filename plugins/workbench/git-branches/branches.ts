import { BridleError, type GitJob, type GitOutcome, SET_ASIDE, type Workspace } from '#sdk'
import { assertSparesIgnored, failAfterStashing, integrate, stashAll } from '#sdk/node/git-merge'
import { assertSettled, countCommits, readRef, readRefs, readRemotes } from '#sdk/node/git-refs'
import { resolve } from '#sdk/node/paths'

export interface Branch {
  /** Such as `refs/heads/main`. */
  ref: string
  name: string
  remote: boolean
  current: boolean
  subject: string
  /** The ref that it follows. */
  upstream?: string
  ahead: number
  behind: number
  /** The address of another worktree that has it checked out. */
  worktree?: string
}

const LOCAL = 'refs/heads/'
const REMOTE = 'refs/remotes/'
const SWITCH = ['switch', '--no-guess', '--no-overwrite-ignore']
const ATOMS = ['refname', 'symref', 'HEAD', 'subject', 'upstream', 'upstream:track,nobracket', 'worktreepath']

export async function listBranches(workspace: Workspace): Promise<Branch[]> {
  const rows = await readRefs(workspace, ATOMS, ['--sort=-committerdate', LOCAL, REMOTE])
  return rows.flatMap(([ref = '', symbolic, head, subject = '', upstream, track = '', folder]): Branch[] => {
    if (symbolic) return []
    const count = (word: string): number => Number(new RegExp(`${word} (\\d+)`).exec(track)?.[1] ?? 0)
    const [remote, current] = [ref.startsWith(REMOTE), head === '*']
    const name = ref.slice((remote ? REMOTE : LOCAL).length)
    const worktree = folder && !current ? workspace.origin + resolve(folder) : undefined
    const counts = { ahead: count('ahead'), behind: count('behind') }
    return [{ ref, name, remote, current, subject, upstream: upstream || undefined, ...counts, worktree }]
  })
}

export async function createBranch(job: GitJob, { name: typed, from }: { name: string; from?: string }): Promise<void> {
  const name = typed.trim().replaceAll(/\s+/g, '-')
  const valid = await job.run(['check-ref-format', LOCAL + name]).then(
    () => !/^(-|@$|HEAD$)/.test(name),
    () => false,
  )
  if (!valid)
    throw new BridleError(
      'BAD_NAME',
      'A branch’s name cannot be empty, start with a dash, or hold .. ~ ^ : ? * [ or \\.',
    )
  if (await readRef(job.workspace, LOCAL + name, []))
    throw new BridleError('FS_EXISTS', `There is already a branch ${name}. Choose another name.`)
  const status = await job.status()
  assertSettled(status)
  if (from && status.detached) await assertNothingLoose(job.workspace)
  if (from) await assertSparesIgnored(job, from)
  await job.run([...SWITCH, '--no-track', `--create=${name}`, ...(from ? [from] : [])])
}

export async function switchBranch(
  job: GitJob,
  { ref, stash, leave }: { ref: string; stash?: boolean; leave?: boolean },
): Promise<{ stashed: boolean }> {
  const status = await job.status()
  assertSettled(status)
  if (status.detached && !leave) await assertNothingLoose(job.workspace)
  const target = ref.startsWith(LOCAL) ? ['--', ref.slice(LOCAL.length)] : await followerOf(job.workspace, ref)
  await assertSparesIgnored(job, target[0] === '--' ? LOCAL + target[1] : ref)
  const stashed = Boolean(stash) && (await stashAll(job, `${SET_ASIDE} on leaving ${status.branch}`))
  await job.run([...SWITCH, ...target]).catch((error: unknown) => failAfterStashing(job, stashed, error))
  return { stashed }
}

export async function mergeBranch(job: GitJob, { ref, stash }: { ref: string; stash?: boolean }): Promise<GitOutcome> {
  const [revision = ''] = await existing(job.workspace, ref, ['refname:short'])
  return integrate(job, { revision, how: 'merge', stash })
}

export function unshared(workspace: Workspace, ref: string): Promise<number> {
  const others = [`--exclude=${ref.slice(LOCAL.length)}`, '--branches', '--tags', '--remotes']
  return countCommits(workspace, [ref, '--not', ...others])
}

export async function deleteBranch(job: GitJob, { ref, lose }: { ref: string; lose: number }): Promise<string> {
  if (!ref.startsWith(LOCAL)) throw new BridleError('BAD_NAME', 'Only a local branch can be deleted here.')
  const [hash = ''] = await existing(job.workspace, ref, ['objectname:short'])
  if ((await unshared(job.workspace, ref)) > lose)
    throw new BridleError('GIT_LOOSE', 'The branch has commits that no other has. Nothing was deleted.')
  await job.run(['branch', '--delete', '--force', '--', ref.slice(LOCAL.length)])
  return hash
}

async function existing(workspace: Workspace, ref: string, atoms: string[]): Promise<string[]> {
  const found = await readRef(workspace, ref, atoms)
  if (!found) throw new BridleError('NO_BRANCH', `There is no branch ${ref} any more.`)
  return found
}

async function assertNothingLoose(workspace: Workspace): Promise<void> {
  if ((await countCommits(workspace, ['HEAD', '--not', '--branches', '--tags', '--remotes'])) > 0)
    throw new BridleError('GIT_LOOSE', 'The present commit is on no branch. Create a branch here first, to keep it.')
}

/** The arguments that switch to the local branch for a remote one, making it if there is none. */
async function followerOf(workspace: Workspace, ref: string): Promise<string[]> {
  const [branches, remotes] = await Promise.all([listBranches(workspace), readRemotes(workspace)])
  const full = ref.slice(REMOTE.length)
  const remote = [...remotes.keys()].find((each) => full.startsWith(`${each}/`)) ?? full.split('/')[0]!
  // Git makes no branch whose name starts with a dash.
  const name = full.slice(remote.length + 1).replace(/^-+/, '')
  const local = (wanted: string): Branch | undefined => branches.find((branch) => branch.ref === LOCAL + wanted)
  const free = [name, `${remote}-${name}`].find((each) => !local(each) || local(each)!.upstream === ref)
  if (!free) throw new BridleError('FS_EXISTS', `There is already a branch ${name}. Choose another name.`)
  return local(free) ? ['--', free] : ['--track', `--create=${free}`, ref]
}
