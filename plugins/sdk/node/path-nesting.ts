import { realpathSync } from 'node:fs'
import { basename, dirname, posix, win32 } from 'node:path'
import { codeOf } from '../errors.ts'
import { LINK_LOST, type Machine, type Workspace } from '../workspace.ts'
import { join, separatorIn } from './paths.ts'

/** The path functions of a machine, which may not be this one. */
export function pathsOf({ platform }: Pick<Machine, 'platform'>): typeof posix {
  return platform === 'win32' ? win32 : posix
}

/** Whether a path is a folder or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) &&
    (path.length === folder.length || [path[folder.length], folder.at(-1)].includes(separatorIn(folder)))
  )
}

/** Where an absolute path leads, as far as it exists. */
export function realLocationOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realLocationOf(dirname(path)), basename(path))
  }
}

/** Where paths of a workspace lead now. From then on, its `realPathOf` says the same. A broken path is left out. */
export async function followLinks({ fs, root }: Workspace, paths: string[]): Promise<string[]> {
  const targets = paths.map((path) =>
    fs.resolve(path, { cwd: root }).catch((error: unknown) => {
      if (codeOf(error) === LINK_LOST) throw error
    }),
  )
  return (await Promise.all(targets)).flatMap((target) => target?.targetKey ?? [])
}

/** Windows signs in to a file server, with the user's credentials, as soon as a path on it is looked at. */
export function isOnAnotherServer(path: string, than: string): boolean {
  const serverOf = (each: string): string | undefined =>
    /^[\\/]{2}(?![?.][\\/][a-z]:)(?:[?.][\\/]UNC[\\/])?([^\\/]+)/i.exec(each)?.[1]?.toLowerCase()
  return separatorIn(than) !== '/' && serverOf(path) !== undefined && serverOf(path) !== serverOf(than)
}
