import { realpathSync } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'

/** Whether a path is a folder or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

/** Where an absolute path leads, as far as it exists. */
export function realLocationOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realLocationOf(dirname(path)), basename(path))
  }
}
