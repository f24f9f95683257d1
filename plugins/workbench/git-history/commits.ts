import { posix } from 'node:path'
import type { GitChange, Workspace } from '#sdk'
import { type GitVersion, readGit, readGitVersion, withoutCredentials } from '#sdk/node'
import { clip, compareVersions, type FileComparison } from '#sdk/shared'

export interface Commit {
  hash: string
  author: string
  time: number
  subject: string
  /** The branches and tags that are at it. */
  refs: string[]
}

export interface HistoryPage {
  commits: Commit[]
  more: boolean
}

export interface CommitFile {
  /** Relative to the workspace. */
  path: string
  from?: string
  change: GitChange
  before?: GitVersion
  after?: GitVersion
}

export interface CommitDetails extends Commit {
  body: string
  isMerge: boolean
  files: CommitFile[]
  /** How many it changed, which may be more than are listed. */
  fileCount: number
}

const PAGE = 100
const MAX_FILES = 5000
const MAX_SUBJECT_CHARS = 500
const MAX_BODY_CHARS = 20_000
const LOG = ['-z', '--encoding=UTF-8', '--no-notes', '--decorate=short']
const FIELDS = '%H%n%aN%n%at%n%D%n%s'
const CHANGES: Record<string, GitChange | undefined> = { A: 'added', D: 'deleted', R: 'renamed' }

export async function readPage(workspace: Workspace, from: string, skip: number): Promise<HistoryPage> {
  const range = [`--skip=${skip}`, `--max-count=${PAGE + 1}`, from, '--']
  const records = (await readGit(workspace, 'log', [...LOG, `--format=${FIELDS}`, ...range])).split('\0').slice(0, -1)
  return {
    commits: records.slice(0, PAGE).map((record) => parseCommit(record.split('\n'))),
    more: records.length > PAGE,
  }
}

export async function readCommit(workspace: Workspace, hash: string, stash?: boolean): Promise<CommitDetails> {
  const [record, prefix] = await Promise.all([
    readGit(workspace, 'log', [...LOG, '-1', `--format=%P%n${FIELDS}%n%b`, hash, '--']),
    readGit(workspace, 'rev-parse', ['--show-prefix']),
  ])
  const [parents = '', ...lines] = record.slice(0, -1).split('\n')
  const [first, second, third] = parents.split(' ')
  const ranges = [first ? [first, hash] : [hash], ...(stash && third ? [[third]] : [])]
  const raw = ['-r', '-z', '--root', '--no-commit-id', '--find-renames']
  const listings = await Promise.all(ranges.map((range) => readGit(workspace, 'diff-tree', [...raw, ...range, '--'])))
  const files = parseFiles(listings.join(''), prefix.slice(0, -1))
  return {
    ...parseCommit(lines),
    body: withoutCredentials(clip(lines.slice(5).join('\n').trim(), MAX_BODY_CHARS)),
    isMerge: Boolean(second) && !stash,
    files: files.slice(0, MAX_FILES),
    fileCount: files.length,
  }
}

export async function compareFile(
  workspace: Workspace,
  file: Pick<CommitFile, 'path' | 'before' | 'after'>,
): Promise<FileComparison> {
  const [before, after] = await Promise.all([file.before, file.after].map((side) => readGitVersion(workspace, side)))
  if (typeof before === 'string') return { kind: before }
  if (typeof after === 'string') return { kind: after }
  return compareVersions(workspace.fs, file.path, [before, after])
}

function parseCommit([hash = '', author = '', seconds, decorations = '', subject = '']: string[]): Commit {
  const refs = decorations
    .split(', ')
    .map((ref) => ref.replace(/^(HEAD -> |tag: )/, ''))
    .filter((ref) => ref && !/(^|\/)HEAD$|^(grafted|refs\/stash)$/.test(ref))
  const shown = withoutCredentials(clip(subject, MAX_SUBJECT_CHARS))
  return { hash, author, time: Number(seconds) * 1000, subject: shown, refs }
}

function parseFiles(listing: string, prefix: string): CommitFile[] {
  const files: CommitFile[] = []
  const records = listing.split('\0').slice(0, -1).values()
  const nextPath = (): string => posix.relative(`/${prefix}`, `/${records.next().value!}`)
  const version = (mode = '', hash = ''): GitVersion | undefined => (mode === '000000' ? undefined : { mode, hash })
  for (const record of records) {
    const [oldMode, newMode, oldHash, newHash, code = ''] = record.slice(1).split(' ')
    const from = code.startsWith('R') ? nextPath() : undefined
    const change = CHANGES[code[0]!] ?? 'modified'
    files.push({ path: nextPath(), from, change, before: version(oldMode, oldHash), after: version(newMode, newHash) })
  }
  return files
}
