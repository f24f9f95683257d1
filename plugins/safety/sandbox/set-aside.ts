import { randomUUID } from 'node:crypto'
import { lstatSync, readlinkSync, renameSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Confinement } from '#sdk'
import { realLocationOf } from '#sdk/node'
import { isSingleFile, textOf } from './small-files.ts'

/** What `git sparse-checkout` writes. */
const ONLY_SPARSE = /^(\[(core|index)\]\n|\tsparse(Checkout(Cone)?)? = (true|false)\n)+$/

/**
 * A mount cannot protect a link, or a path that does not exist. This notes such paths, and returns the function that
 * renames whatever has taken their place since. Nothing is deleted, as it may be the user's own work.
 */
export function watchUnmountable(paths: string[], onSetAside: Confinement['onSetAside']): () => void {
  const before = [...new Set(paths)].map((path) => ({ path, was: shapeOf(path), in: realLocationOf(dirname(path)) }))
  return () => {
    for (const { path, was, in: folder } of before) {
      const now = shapeOf(path)
      // A folder that has become a link would lead the renaming out of the sandbox.
      if (now === undefined || now === was || realLocationOf(dirname(path)) !== folder) continue
      if (basename(path) === 'config.worktree' && isSingleFile(path) && ONLY_SPARSE.test(textOf(path))) continue
      const renamed = blockedNameOf(path)
      renameSync(path, renamed)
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
    return lstatSync(path).isSymbolicLink() ? readlinkSync(path) : ''
  } catch {
    return undefined
  }
}
