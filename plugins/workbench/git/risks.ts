// What the user should hear of before files are staged or committed.
import { posix } from 'node:path'
import type { Workspace } from '#sdk'
import { readGit, readGitBlob } from '#sdk/node'
import type { Entry } from './status.ts'

export interface Risks {
  /** Files that still hold the markers of a conflict. */
  markers: string[]
  /** Files whose text in an editor is not saved. */
  unsaved: string[]
}

const MARKER = '^(<<<<<<<|>>>>>>>) '

/** Those of these entries that have a conflict's markers: in the index if `staged`, and otherwise on disk. */
export async function withMarkers(workspace: Workspace, entries: Entry[], staged: boolean): Promise<string[]> {
  const { fs, root } = workspace
  const [prefix, names] = await Promise.all([
    readGit(workspace, 'rev-parse', ['--show-prefix']),
    readGit(workspace, 'diff', [...(staged ? ['--cached'] : []), '--no-relative', '--name-only', '-z', `-G${MARKER}`]),
  ])
  // Git also names a file whose change takes the markers out.
  const suspects = new Set(names.split('\0').map((name) => posix.relative(`/${prefix.slice(0, -1)}`, `/${name}`)))
  const found: string[] = []
  for (const { path, index, unstaged } of entries) {
    if (!suspects.has(path) && unstaged !== 'conflicted') continue
    const target = await fs.resolve(`./${path}`, { cwd: root })
    const bytes = staged
      ? index && (await readGitBlob(workspace, index.hash))
      : (await fs.stat(target))?.type === 'file' && (await fs.readBytes(target))
    if (bytes && new RegExp(MARKER, 'm').test(Buffer.from(bytes).toString('latin1'))) found.push(path)
  }
  return found
}
