import { basename, dirname, isAbsolute } from 'node:path'
import { BridleError, codeOf } from '../../errors.ts'
import type { FsTarget } from '../../workspace.ts'
import { isOnAnotherServer } from '../path-nesting.ts'
import { join, relative, resolve, separatorIn } from '../paths.ts'
import type { Volume } from './volume.ts'

const MAX_LINKS = 40

export async function resolveTarget(volume: Volume, path: string, cwd: string): Promise<FsTarget> {
  if (path.includes('\0')) throw new BridleError('FS_BAD_PATH', 'A path cannot contain a NUL character.')
  const userHome = await volume.userHome()
  const expanded = path.replace(/^~(?=$|[\\/])/, () => userHome)
  const targetKey = isOnAnotherServer(expanded, cwd)
    ? resolve(expanded)
    : await realPathOf(volume, against(cwd, expanded), 0)
  const fromCwd = relative(cwd, targetKey)
  const inside = fromCwd.split(separatorIn(cwd))[0] !== '..' && !isAbsolute(fromCwd)
  return { targetKey, requestedPath: resolve(cwd, expanded), inside, displayPath: inside ? fromCwd || '.' : targetKey }
}

/** Joins without collapsing `..`, which after a link means the parent of where the link leads. */
function against(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + separatorIn(folder) + path
}

/** Where a file is, or where creating it would put it. */
async function realPathOf(volume: Volume, path: string, links: number): Promise<string> {
  if (links > MAX_LINKS) throw new BridleError('FS_BAD_PATH', `${path} is a loop of symbolic links.`)
  try {
    const real = await volume.realPath(path)
    if (real !== undefined) return real
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) throw error
  }
  if (dirname(path) === path) throw new BridleError('FS_NOT_FOUND', `There is no folder ${path}.`)
  const parent = await realPathOf(volume, dirname(path), links)
  const entry = join(parent, basename(path))
  const link = await volume.linkAt(entry)
  return link === undefined ? entry : realPathOf(volume, against(parent, link), links + 1)
}
