import { dirname, posix } from 'node:path'
import type { GitChange, GitFile, GitOperation, GitStatus, Workspace } from '#sdk'
import { type GitVersion, readGit } from '#sdk/node'
import { join } from '#sdk/node/paths'

export interface Entry extends GitFile {
  head?: GitVersion
  /** In a conflict, our side. */
  index?: GitVersion
}

export interface Repository extends Omit<GitStatus, 'files' | 'truncated'> {
  gitDir: string
  entries: Entry[]
}

const CHANGES: Record<string, GitChange | undefined> = {
  A: 'added',
  C: 'added',
  M: 'modified',
  T: 'modified',
  D: 'deleted',
  R: 'renamed',
}
/** How many fields come before the path, by the kind of record. */
const FIELDS: Record<string, number | undefined> = { '?': 1, '1': 8, '2': 9, u: 10 }
const FORMAT = ['--porcelain=v2', '-z', '--branch', '--ahead-behind']
/** What git keeps in its folder meanwhile. A rebase may merge or pick as one of its steps, so it comes first. */
const OPERATIONS: [trace: string, GitOperation][] = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
]

/** Nothing outside a repository, where git is not even started. */
export async function readRepository(workspace: Workspace): Promise<Repository | undefined> {
  if (!(await liesInRepository(workspace, workspace.root))) return undefined
  const [place, output] = await Promise.all([
    readGit(workspace, 'rev-parse', ['--absolute-git-dir', '--show-prefix']),
    readGit(workspace, 'status', [...FORMAT, '--untracked-files=all', '--', '.']),
  ])
  const [gitDir = '', prefix = ''] = place.split('\n')
  const entries = parseEntries(output, prefix)
  if (prefix) {
    // A commit takes all that is staged, and a conflict holds it up, so those outside the open folder must be in sight too.
    const everywhere = parseEntries(await readGit(workspace, 'status', [...FORMAT, '--untracked-files=no']), prefix)
    for (const entry of everywhere.filter(({ path }) => path.startsWith('../')))
      if (entry.unstaged === 'conflicted') entries.push(entry)
      else if (entry.staged) entries.push({ ...entry, unstaged: undefined })
  }
  const header = (key: string): string => new RegExp(`# branch\\.${key} ([^\0]*)`).exec(output)?.[1] ?? ''
  const detached = header('head') === '(detached)' || undefined
  const [, ahead, behind] = /\+(\d+) -(\d+)/.exec(header('ab')) ?? []
  const [mergeMessage, operation] = await Promise.all([
    readMergeMessage(workspace, gitDir),
    readOperation(workspace, gitDir),
  ])
  return {
    gitDir,
    entries,
    branch: detached ? header('oid').slice(0, 7) : header('head'),
    detached,
    commit: header('oid') === '(initial)' ? undefined : header('oid'),
    upstream: ahead ? { name: header('upstream'), ahead: Number(ahead), behind: Number(behind) } : undefined,
    operation,
    mergeMessage,
  }
}

/** If the list is cut, conflicts and then what a commit would take are the last to go. */
export function statusOf({ gitDir: _, entries, ...head }: Repository, maxFiles = Infinity): GitStatus {
  const rank = ({ staged, unstaged }: Entry): number => (unstaged === 'conflicted' ? 0 : staged ? 1 : 2)
  const files = entries
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, maxFiles)
    .map(({ path, from, staged, unstaged }) => ({ path, from, staged, unstaged }))
  return { ...head, files, truncated: entries.length > maxFiles }
}

async function readOperation({ fs, root }: Workspace, gitDir: string): Promise<GitOperation | undefined> {
  const names = new Set((await fs.listDir(await fs.resolve(gitDir, { cwd: root }))).map(({ name }) => name))
  const applying =
    names.has('rebase-apply') && (await fs.resolve(join(gitDir, 'rebase-apply', 'applying'), { cwd: root }))
  if (applying && (await fs.stat(applying))) return 'am'
  const operation = OPERATIONS.find(([trace]) => names.has(trace))?.[1]
  if (operation || !names.has('sequencer')) return operation
  // One of several commits was committed by hand, and the rest still wait.
  const todo = await fs.readText(await fs.resolve(join(gitDir, 'sequencer', 'todo'), { cwd: root })).catch(() => '')
  return todo.startsWith('pick') ? 'cherry-pick' : todo.startsWith('revert') ? 'revert' : undefined
}

async function readMergeMessage({ fs, root }: Workspace, gitDir: string): Promise<string | undefined> {
  const target = await fs.resolve(join(gitDir, 'MERGE_MSG'), { cwd: root })
  // Mostly there is none, and git removes it at any moment.
  const text = await fs.readText(target).catch(() => undefined)
  return text?.replaceAll(/^#.*\n?/gm, '').trim()
}

async function liesInRepository(workspace: Workspace, folder: string): Promise<boolean> {
  const { fs, root } = workspace
  if (await fs.stat(await fs.resolve(join(folder, '.git'), { cwd: root }))) return true
  return dirname(folder) !== folder && liesInRepository(workspace, dirname(folder))
}

function parseEntries(output: string, prefix: string): Entry[] {
  const local = (path: string): string =>
    path.startsWith(prefix) ? path.slice(prefix.length) : posix.relative(`/${prefix}`, `/${path}`)
  const entries: Entry[] = []
  const records = output.split('\0').values()
  for (const record of records) {
    const words = record.split(' ')
    const [kind = '', codes = ''] = words
    const count = FIELDS[kind]
    if (!count) continue
    // A nested repository is listed as a folder, with a slash.
    const path = local(words.slice(count).join(' ')).replace(/\/$/, '')
    const version = (mode: number, hash: number): GitVersion | undefined =>
      words[mode] === '000000' ? undefined : { mode: words[mode]!, hash: words[hash]! }
    if (kind === '?') entries.push({ path, unstaged: 'untracked' })
    else if (kind === 'u') entries.push({ path, unstaged: 'conflicted', index: version(4, 8) })
    else {
      const from = kind === '2' ? local(records.next().value!) : undefined
      const [staged, unstaged] = [CHANGES[codes[0]!], CHANGES[codes[1]!]]
      entries.push({
        path,
        from: codes.includes('R') ? from : undefined,
        staged,
        unstaged,
        head: version(3, 6),
        index: version(4, 7),
      })
    }
  }
  return entries
}
