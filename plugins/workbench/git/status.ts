import { dirname, posix } from 'node:path'
import type { GitChange, GitFile, Workspace } from '#sdk'
import { readGit } from '#sdk/node'
import { join } from '#sdk/node/paths'

/** One version of a file in git's store. */
export interface Version {
  mode: string
  hash: string
}

export interface Entry extends GitFile {
  head?: Version
  /** In a conflict, our side. */
  index?: Version
}

export interface Repository {
  gitDir: string
  branch: string
  entries: Entry[]
  mergeMessage?: string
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
const FORMAT = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind']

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
    // A commit takes all that is staged, so what is staged outside the open folder must be in sight too.
    const everywhere = parseEntries(await readGit(workspace, 'status', [...FORMAT, '--untracked-files=no']), prefix)
    const outside = everywhere.filter(({ path, staged }) => staged && path.startsWith('../'))
    for (const entry of outside) entries.push({ ...entry, unstaged: undefined })
  }
  const header = (key: string): string => new RegExp(`# branch\\.${key} ([^\0]*)`).exec(output)?.[1] ?? ''
  const branch = header('head') === '(detached)' ? header('oid').slice(0, 7) : header('head')
  return { gitDir, entries, branch, mergeMessage: await readMergeMessage(workspace, gitDir) }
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
    const version = (mode: number, hash: number): Version | undefined =>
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
