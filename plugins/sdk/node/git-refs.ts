// Reads a repository's branches, remotes and settings.
import { BridleError } from '../errors.ts'
import { type GitStatus, hasConflicts } from '../features/git.ts'
import { type GitPlace, readGit } from './git.ts'

/** One row for each ref, with these atoms of `git for-each-ref`. */
export async function readRefs(place: GitPlace, atoms: string[], args: string[]): Promise<string[][]> {
  const format = atoms.map((atom) => `%(${atom})`).join('%00')
  const lines = (await readGit(place, 'for-each-ref', [`--format=${format}`, ...args])).split('\n')
  return lines.filter(Boolean).map((line) => line.split('\0'))
}

/** The atoms of exactly this ref. Git also lists those below it. */
export async function readRef(place: GitPlace, ref: string, atoms: string[]): Promise<string[] | undefined> {
  return (await readRefs(place, ['refname', ...atoms], ['--', ref])).find(([name]) => name === ref)?.slice(1)
}

/** The settings whose names match. Of several values, the last counts. */
export async function readGitConfig(place: GitPlace, pattern: string): Promise<Map<string, string>> {
  // Git fails if there is none. `core.hooksPath` is always set for reading.
  const records = (await readGit(place, 'config', [`${pattern}|^core\\.hookspath$`])).split('\0').filter(Boolean)
  const pairs = records.map((record) => record.split('\n')).map(([key = '', value = 'true']) => [key, value] as const)
  return new Map(pairs.filter(([key]) => key !== 'core.hookspath'))
}

/** By name, each with its address as it is written, which may hold a password. */
export async function readRemotes(place: GitPlace): Promise<Map<string, string>> {
  const urls = await readGitConfig(place, String.raw`^remote\..*\.url$`)
  return new Map([...urls].map(([key, url]) => [key.slice('remote.'.length, -'.url'.length), url]))
}

/** How many commits `git rev-list` finds. */
export async function countCommits(place: GitPlace, revisions: string[], paths: string[] = []): Promise<number> {
  return Number(await readGit(place, 'rev-list', ['--count', ...revisions, '--', ...paths]))
}

export function assertSettled(status: GitStatus): void {
  if (status.operation || hasConflicts(status))
    throw new BridleError('GIT_UNFINISHED', 'A merge, a rebase or a conflict is unfinished. Finish or abort it first.')
}

/** Throws unless a branch with a commit is checked out. */
export function assertOnBranch(status: GitStatus): void {
  if (status.operation === 'rebase') assertSettled(status)
  if (status.detached) throw new BridleError('GIT_DETACHED', 'No branch is checked out. Create one, or switch to one.')
  if (!status.commit) throw new BridleError('NO_COMMIT', 'This branch has no commit yet. Commit first.')
}
