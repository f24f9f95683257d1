import { BridleError, type GitJob, type GitOutcome, type GitStatus, type Workspace } from '#sdk'
import { withoutCredentials } from '#sdk/node'
import { integrate } from '#sdk/node/git-merge'
import { assertOnBranch, assertSettled, countCommits, readGitConfig, readRef, readRemotes } from '#sdk/node/git-refs'
import type { Pull, Push } from './index.ts'

/** Where the branch that is checked out comes from, and goes to. */
export interface Destination {
  branch: string
  detached?: true
  /** How many commits a pull would bring, as of the last fetch. */
  behind?: number
  /** The addresses are for showing. */
  remotes: { name: string; url: string }[]
  /** The remote branch that it is set to follow. */
  follows?: { remote: string; branch: string }
  /** The remote that the settings name for pushing, or that the user has just chosen. */
  pushRemote?: string
  /** The branch of the same name there, as of the last fetch, and how many of its commits this one lacks. */
  published?: { commit: string; behind: number }
}

const LOCAL = 'refs/heads/'

export async function destinationOf(workspace: Workspace, status: GitStatus, chosen?: string): Promise<Destination> {
  const { branch } = status
  const [urls, config] = await Promise.all([
    readRemotes(workspace),
    readGitConfig(workspace, String.raw`^branch\.|^remote\.pushdefault$`),
  ])
  // A branch's remote can also be `.`, or an address with a password in it.
  const named = (key: string): string | undefined => (urls.has(config.get(key) ?? '') ? config.get(key) : undefined)
  const [remote, merge] = [named(`branch.${branch}.remote`), config.get(`branch.${branch}.merge`)]
  // A branch that was made from upstream/main usually goes to a fork, so what it follows says nothing of that.
  const followed = merge === LOCAL + branch || urls.size === 1 ? remote : undefined
  const pushRemote = chosen ?? named(`branch.${branch}.pushremote`) ?? named('remote.pushdefault') ?? followed
  const there = pushRemote && (await readRef(workspace, `refs/remotes/${pushRemote}/${branch}`, ['objectname']))
  const commit = there ? there[0] : undefined
  return {
    branch,
    detached: status.detached,
    behind: status.upstream?.behind,
    remotes: [...urls].map(([name, url]) => ({ name, url: withoutCredentials(url) })),
    follows: remote && merge?.startsWith(LOCAL) ? { remote, branch: merge.slice(LOCAL.length) } : undefined,
    pushRemote,
    published:
      commit && status.commit ? { commit, behind: await countCommits(workspace, [`HEAD..${commit}`]) } : undefined,
  }
}

function assertAddress(url: string): void {
  if (!url || url.startsWith('-') || /[\r\n]/.test(url))
    throw new BridleError('BAD_NAME', 'Enter the repository’s address, as its host shows it for cloning.')
}

export async function addRemote({ run }: GitJob, url: string): Promise<void> {
  assertAddress(url)
  await run(['remote', 'add', '--', 'origin', url])
}

export async function setAddress({ workspace, run }: GitJob, remote: string, url: string): Promise<void> {
  assertAddress(url)
  await assertRemote(workspace, remote)
  if (url.includes('=…'))
    throw new BridleError('BAD_NAME', 'A token in the address is hidden. Type it in place of “…”.')
  await run(['remote', 'set-url', '--', remote, withUserOf((await readRemotes(workspace)).get(remote)!, url)])
}

/** The user corrects an address whose user name and password they were not shown. Those stay if the server does. */
function withUserOf(before: string, after: string): string {
  const [old, next] = [URL.parse(before), URL.parse(after)]
  const wasHidden = old?.username && !URL.parse(withoutCredentials(before))?.username
  if (!wasHidden || !next || next.username || old.protocol !== next.protocol || old.host !== next.host) return after
  return after.replace('://', () => `://${old.username}${old.password && `:${old.password}`}@`)
}

export async function fetchFrom({ workspace, run }: GitJob, remote: string | undefined): Promise<void> {
  await assertRemote(workspace, remote)
  await run(['fetch', '--progress', '--prune', ...(remote ? ['--', remote] : ['--all'])])
}

export async function integrateUpstream(job: GitJob, { branch, how, stash }: Pull): Promise<GitOutcome> {
  const status = await job.status()
  assertSettled(status)
  assertStillOn(status, branch)
  const { follows } = await destinationOf(job.workspace, status)
  // A branch with no commit has no ref that could name its upstream.
  const [upstream] = (await readRef(job.workspace, LOCAL + branch, ['upstream'])) ?? [
    follows && `refs/remotes/${follows.remote}/${follows.branch}`,
  ]
  const [revision] = (upstream && (await readRef(job.workspace, upstream, ['refname:short']))) || []
  if (!revision)
    throw new BridleError('NO_UPSTREAM', `The remote has no branch for ${branch} to pull from. Push to publish it.`)
  const diverged = status.upstream && status.upstream.ahead > 0 && status.upstream.behind > 0
  const chosen = diverged ? (how ?? (await usualWay(job.workspace, branch))) : 'fast-forward'
  if (!chosen)
    throw new BridleError('GIT_DIVERGED', `${branch} and ${revision} both have commits that the other lacks.`)
  return integrate(job, { revision, how: chosen, stash })
}

export async function push({ workspace, run, status }: GitJob, { branch, remote, to, replace }: Push): Promise<void> {
  const now = await status()
  assertOnBranch(now)
  assertStillOn(now, branch)
  await assertRemote(workspace, remote)
  const { follows, pushRemote } = await destinationOf(workspace, now)
  // One that pulls from a project and pushes to a fork goes on following the project.
  const follow = !follows || follows.remote === remote
  await run([
    'push',
    '--progress',
    ...(follow ? ['--set-upstream'] : []),
    ...(replace ? [`--force-with-lease=${LOCAL}${to}:${replace}`] : []),
    '--',
    remote,
    `${LOCAL}${branch}:${LOCAL}${to}`,
  ])
  if (!follow && !pushRemote) await run(['config', '--', `branch.${branch}.pushRemote`, remote])
}

async function usualWay(workspace: Workspace, branch: string): Promise<Pull['how']> {
  const config = await readGitConfig(workspace, String.raw`^(pull|branch\..*)\.rebase$`)
  const setting = (config.get(`branch.${branch}.rebase`) ?? config.get('pull.rebase') ?? '').toLowerCase()
  if (/^(true|yes|on|1)$/.test(setting)) return 'rebase'
  return /^(false|no|off|0)$/.test(setting) ? 'merge' : undefined
}

function assertStillOn(status: GitStatus, branch: string): void {
  if (status.detached) assertOnBranch(status)
  if (status.branch !== branch) throw new BridleError('GIT_MOVED', `${branch} is not checked out any more. Try again.`)
}

async function assertRemote(workspace: Workspace, remote: string | undefined): Promise<void> {
  const remotes = await readRemotes(workspace)
  if (remote ? !remotes.has(remote) : remotes.size === 0)
    throw new BridleError('NO_REMOTE', 'This repository has no such remote. Add one first.')
}
