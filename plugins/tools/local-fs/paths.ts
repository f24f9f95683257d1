import { realpathSync } from 'node:fs'
import { readlink } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { BridleError, codeOf, type FsTarget } from '#sdk'

const MAX_LINKS = 40

export async function resolveTarget(path: string, cwd: string, userHome: string): Promise<FsTarget> {
  if (path.includes('\0')) throw new BridleError('FS_BAD_PATH', 'A path cannot contain a NUL character.')
  const expanded = path.replace(/^~(?=$|[\\/])/, () => userHome)
  const targetKey = await realPathOf(against(cwd, expanded), 0)
  const fromCwd = relative(cwd, targetKey)
  const inside = fromCwd.split(sep)[0] !== '..' && !isAbsolute(fromCwd)
  return { targetKey, requestedPath: resolve(cwd, expanded), inside, displayPath: inside ? fromCwd || '.' : targetKey }
}

/** Joins without collapsing `..`, which after a link means the parent of where the link leads. */
function against(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path
}

/** Where a file is, or where creating it would put it. */
async function realPathOf(path: string, links: number): Promise<string> {
  if (links > MAX_LINKS) throw new BridleError('FS_BAD_PATH', `${path} is a loop of symbolic links.`)
  try {
    // Asking the system is quicker than the trip to the thread pool and back.
    return realpathSync.native(path)
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '') || dirname(path) === path) throw error
  }
  const parent = await realPathOf(dirname(path), links)
  const entry = join(parent, basename(path))
  const link = await readlink(entry).catch(() => undefined)
  return link === undefined ? entry : realPathOf(against(parent, link), links + 1)
}
