import { basename } from 'node:path'
import { join } from '#sdk/node/paths'
import { disk, type DiskStats } from './disk.ts'

const MAX_FILE_BYTES = 1_000_000
const SEARCH = { depth: 2, folders: 300 }

/** Empty unless it is a small, plain file: reading a pipe would never end. */
export function textOf(file: string, encoding: BufferEncoding = 'utf8'): string {
  try {
    const stat = disk.stat(file)
    return stat?.isFile() && stat.size < MAX_FILE_BYTES ? disk.read(file).toString(encoding) : ''
  } catch {
    return ''
  }
}

/** Of the entry itself, not of what it leads to. None if it cannot be reached. */
export function statsOf(path: string): DiskStats | undefined {
  try {
    return disk.lstat(path)
  } catch {
    return undefined
  }
}

/** A plain file with no other name, under which it could be changed past its lock. */
export function isSingleFile(path: string): boolean {
  const stats = statsOf(path)
  return stats !== undefined && stats.isFile() && stats.nlink === 1
}

/** Tells a file from one that has taken its place, which may have been given the same inode's number. */
export function stampOf(path: string): string | undefined {
  const stats = statsOf(path)
  return stats && `${stats.ino} ${stats.birthtimeMs}`
}

/** None if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return disk.list(folder).map(({ name }) => name)
  } catch {
    return []
  }
}

/** The root and the folders a little below it, where a project's parts are. */
export function foldersNear(root: string): string[] {
  const found = [root]
  for (let depth = 0, searched = 0; depth < SEARCH.depth; depth++) {
    for (const end = found.length; searched < end && found.length < SEARCH.folders; searched++) {
      const inner = foldersIn(found[searched]!).filter((folder) => !/^(\.|node_modules$)/.test(basename(folder)))
      found.push(...inner.slice(0, SEARCH.folders - found.length))
    }
  }
  return found
}

export function foldersIn(folder: string): string[] {
  try {
    const entries = disk.list(folder)
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name))
  } catch {
    return []
  }
}
