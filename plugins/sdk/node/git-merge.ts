// Brings other commits into a checkout, and loses nothing that is not committed.
import { BridleError, codeOf, messageOf } from '../errors.ts'
import { type GitJob, type GitOutcome, hasConflicts, SET_ASIDE } from '../features/git.ts'
import { readGit } from './git.ts'
import { assertSettled, countCommits, readRef } from './git-refs.ts'
import { join } from './paths.ts'

export interface Integration {
  /** A name that git cannot mistake, as `%(refname:short)` gives. */
  revision: string
  how: 'merge' | 'rebase' | 'fast-forward'
  /** Sets uncommitted changes aside meanwhile. Otherwise those in the way throw GIT_DIRTY. */
  stash?: boolean
}

const COMMANDS = {
  merge: ['merge', '--no-edit', '--no-autostash'],
  rebase: ['rebase', '--no-autostash'],
  'fast-forward': ['merge', '--ff-only', '--no-autostash'],
}
const MAX_NAMED = 10

export async function integrate(job: GitJob, { revision, how, stash }: Integration): Promise<GitOutcome> {
  const before = await job.status()
  assertSettled(before)
  const verify = ['--verify', '--end-of-options', `${revision}^{commit}`]
  const hash = (await readGit(job.workspace, 'rev-parse', verify)).trim()
  if (before.commit && (await countCommits(job.workspace, [`HEAD..${hash}`])) === 0) return { result: 'unchanged' }
  await assertSparesIgnored(job, hash, how === 'merge' && Boolean(before.commit))
  const stashed = Boolean(stash) && (await stashAll(job, `${SET_ASIDE} for ${revision}`))
  const result = await untilConflict(job, [...COMMANDS[how], '--', revision]).catch((error: unknown) =>
    failAfterStashing(job, stashed, error),
  )
  if (!stashed || result === 'conflicts') return { result, stashed }
  // If they do not fit any more, git keeps the stash.
  return popStash(job).catch(() => ({ result, stashed }))
}

/** Runs a command that may stop at conflicts, which is no failure. */
export async function untilConflict({ run, status }: GitJob, args: string[]): Promise<'done' | 'conflicts'> {
  try {
    await run(args)
    return 'done'
  } catch (error) {
    if (codeOf(error) === 'GIT_FAILED' && hasConflicts(await status())) return 'conflicts'
    throw error
  }
}

/** With the untracked files. Says whether there was anything to stash. */
export async function stashAll({ workspace, run }: GitJob, message: string): Promise<boolean> {
  const newest = async (): Promise<string | undefined> => (await readRef(workspace, 'refs/stash', ['objectname']))?.[0]
  const before = await newest()
  await run(['stash', 'push', '--include-untracked', ...(message ? [`--message=${message}`] : [])])
  return (await newest()) !== before
}

/** Brings a stash back, staged as it was where that still fits. */
export async function applyStash(job: GitJob, verb: 'apply' | 'pop', name: string): Promise<GitOutcome> {
  // If it then fails, `--index` has already thrown away what was staged.
  const index = (await job.status()).files.some(({ staged }) => staged) ? [] : ['--index']
  const result = await untilConflict(job, ['stash', verb, ...index, name]).catch((error: unknown) => {
    if (!/conflicts in index/i.test(messageOf(error))) throw error
    return untilConflict(job, ['stash', verb, name])
  })
  return { result, stashed: result === 'conflicts' }
}

/** Puts back what was stashed for a command that then failed, or says where it is. */
export async function failAfterStashing(job: GitJob, stashed: boolean, error: unknown): Promise<never> {
  if (!stashed) throw error
  const unfinished = (await job.status()).operation
  const back = unfinished ? undefined : await popStash(job).catch(() => undefined)
  if (back?.result === 'done') throw error
  throw new BridleError('GIT_FAILED', `Your uncommitted changes are under Stashes. ${messageOf(error)}`)
}

function popStash(job: GitJob): Promise<GitOutcome> {
  return applyStash(job, 'pop', 'stash@{0}')
}

/** Git writes over an ignored file, such as `.env`, without a word when the other side tracks one of that name. */
export async function assertSparesIgnored({ workspace }: GitJob, revision: string, merges = false): Promise<void> {
  const top = (await readGit(workspace, 'rev-parse', ['--show-toplevel'])).slice(0, -1)
  const place = { root: top, subprocess: workspace.subprocess }
  const [added, listed] = await Promise.all([
    readGit(place, 'diff', ['--name-only', '-z', '--no-renames', '--cached', '--diff-filter=D', revision, '--']),
    readGit(place, 'ls-files', ['-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  ])
  const ignored = new Set(listed.split('\0').filter(Boolean))
  const isIgnored = (path: string): boolean =>
    [path, `${path}/`, ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))].some((each) =>
      ignored.has(each),
    )
  const endangered: string[] = []
  for (const path of added.split('\0').filter(isIgnored)) {
    if (!(await workspace.fs.inspect(await workspace.fs.resolve(join(top, path), { cwd: top })))) continue
    // A merge writes a file that our own side stopped tracking only if theirs has changed it.
    if (merges && (await countCommits(place, [`HEAD..${revision}`], [`:(literal)${path}`])) === 0) continue
    if (endangered.push(path) === MAX_NAMED) break
  }
  if (endangered.length > 0)
    throw new BridleError(
      'GIT_IGNORED',
      `This would overwrite ignored files, which git cannot bring back: ${endangered.join(', ')}. Move them away first.`,
    )
}
