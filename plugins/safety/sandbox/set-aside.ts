import { randomUUID } from 'node:crypto'
import { basename, dirname } from 'node:path/posix'
import type { Confinement } from '#sdk'
import { disk, realLocationOf } from './disk.ts'
import { isSingleFile, textOf } from './small-files.ts'

/** What `git sparse-checkout` writes. */
const ONLY_SPARSE = /^(\[(core|index)\]\n|\tsparse(Checkout(Cone)?)? = (true|false)\n)+$/

/**
 * A mount cannot protect a link, or a path that does not exist. This notes such paths, and returns the function that
 * finds whatever has taken their place since.
 */
export function findUnmountable(paths: string[]): () => string[] {
  const before = [...new Set(paths)].map((path) => ({ path, was: shapeOf(path), in: realLocationOf(dirname(path)) }))
  return () =>
    before.flatMap(({ path, was, in: folder }) => {
      const now = shapeOf(path)
      // A folder that has become a link would lead the renaming out of the sandbox.
      if (now === undefined || now === was || realLocationOf(dirname(path)) !== folder) return []
      return basename(path) === 'config.worktree' && isSingleFile(path) && ONLY_SPARSE.test(textOf(path)) ? [] : path
    })
}

/** Returns the function that renames it. Nothing is deleted, as it may be the user's own work. */
export function watchUnmountable(paths: string[], onSetAside: Confinement['onSetAside']): () => void {
  const find = findUnmountable(paths)
  return () => {
    // What lies in a folder that was renamed has gone with it.
    for (const path of find()) {
      if (shapeOf(path) === undefined) continue
      const renamed = blockedNameOf(path)
      disk.rename(path, renamed)
      onSetAside?.(path, renamed)
    }
  }
}

export function blockedNameOf(path: string): string {
  return `${path}.blocked-${randomUUID().slice(0, 6)}`
}

/** Where a link leads, an empty string for anything else, and nothing for what does not exist. */
function shapeOf(path: string): string | undefined {
  try {
    return disk.lstat(path)!.isSymbolicLink() ? disk.readLink(path) : ''
  } catch {
    return undefined
  }
}
