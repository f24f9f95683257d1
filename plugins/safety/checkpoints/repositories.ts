// What is known of a repository's own folder. Git is never run for it: a damaged repository must be readable too.
import { createHash } from 'node:crypto'
import { basename, dirname } from 'node:path'
import { isWithin } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import type { Disk } from './disk.ts'

export const REPOSITORY_FOLDERS = new Set(['.git', '.hg', '.svn', '.jj'])
const IN_REPOSITORY = /^(.*?[\\/]\.(?:git|hg|svn|jj))(?:[\\/]|$)/
const INDEX = /^(?:(?:modules|worktrees)[\\/].+[\\/])?index$/

/** The repository folder that an absolute path lies in. `shared` is the one outside the workspace, if there is one. */
export function repositoryOf(path: string, root: string, shared?: string): string | undefined {
  if (shared && isWithin(shared, path)) return shared
  const below = isWithin(root, path) && IN_REPOSITORY.exec(path.slice(root.length))?.[1]
  return below ? root + below : undefined
}

/** It exists while Git works. Brought back, it would stop Git from working. */
export function isTransient(name: string): boolean {
  return name.endsWith('.lock') || name === 'gc.pid' || /^\.?tmp[_-](obj|pack|idx|rev|\d)/.test(name)
}

export function isIndex(repository: string, path: string): boolean {
  return INDEX.test(path.slice(repository.length + 1))
}

/** The `.git` that Git finds from the workspace. One that holds the whole home is no project's. */
export async function nearestDotGit(disk: Disk): Promise<string | undefined> {
  const { fs, root, userHome } = disk.workspace
  const folders = [root]
  for (let above = dirname(root); above !== dirname(above) && !isWithin(above, userHome); above = dirname(above))
    folders.push(above)
  const paths = folders.map((folder) => join(folder, '.git'))
  const found = await Promise.all(paths.map((path) => fs.inspect(disk.at(path)).catch(() => undefined)))
  return paths[found.findIndex(Boolean)]
}

/** The top of the repository above the workspace, if one of these paths opens its files outside the workspace. */
export async function workTreeReachedBy(disk: Disk, writable: string[] | 'everything'): Promise<string | undefined> {
  const { root } = disk.workspace
  const dotGit = await nearestDotGit(disk)
  if (!dotGit || dirname(dotGit) === root) return undefined
  const top = dirname(dotGit)
  const opens = (path: string): boolean =>
    isWithin(path, top) || (isWithin(top, path) && !isWithin(root, path) && !isWithin(dotGit, path))
  return writable === 'everything' || writable.some(opens) ? top : undefined
}

/**
 * Where a part of a repository, a linked worktree or a submodule keeps its history. The last two must be pointed back
 * to, as anyone can write a `.git` file.
 */
export async function sharedRepositoryOf(disk: Disk): Promise<string | undefined> {
  const { fs, root } = disk.workspace
  const dotGit = await nearestDotGit(disk)
  if (!dotGit) return undefined
  const top = dirname(dotGit)
  const textOf = async (path: string): Promise<string> => (await disk.textAt(path)).trim()
  const named = /^gitdir: (.+)/.exec(await textOf(dotGit))?.[1]
  if (!named) return top === root ? undefined : dotGit
  const { targetKey: own, inside } = await fs.resolve(named, { cwd: top })
  if (inside) return undefined
  const pointsBack = resolve(own, await textOf(join(own, 'gitdir'))) === dotGit
  if (pointsBack && basename(dirname(own)) === 'worktrees') return dirname(dirname(own))
  const tree = /^\s*worktree\s*=\s*(.+)/m.exec(await textOf(join(own, 'config')))?.[1]
  return tree && resolve(own, tree) === top ? own : undefined
}

/** A hash of what an index stages, without the file times that every `git status` rewrites. */
export function stagedIn(index: Buffer): string | undefined {
  if (index.length < 12 || index.toString('latin1', 0, 4) !== 'DIRC') return undefined
  return hashEntries(index, 20) ?? hashEntries(index, 32)
}

/** Nothing if the entries do not fit object ids of this length. The layout is that of gitformat-index(5). */
function hashEntries(index: Buffer, idBytes: number): string | undefined {
  const isCompressed = index.readUInt32BE(4) === 4
  const staged = Buffer.allocUnsafe(index.length)
  let [at, length] = [12, 0]
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + 40 + idBytes
    if (flagsAt + 4 > index.length) return undefined
    const flags = index.readUInt16BE(flagsAt)
    let nameAt = flagsAt + (flags & 0x4000 ? 4 : 2)
    if (isCompressed) while (index[nameAt++]! & 0x80);
    const end = index.indexOf(0, nameAt)
    if (end < 0 || (!isCompressed && Math.min(end - nameAt, 0xfff) !== (flags & 0xfff))) return undefined
    length += index.copy(staged, length, at + 24, at + 28)
    length += index.copy(staged, length, at + 40, end + 1)
    at = isCompressed ? end + 1 : at + ((end - at + 8) & ~7)
  }
  // A split index holds only the difference from another file.
  if (index.toString('latin1', at, at + 4) === 'link') return undefined
  return createHash('sha256').update(staged.subarray(0, length)).digest('hex')
}
