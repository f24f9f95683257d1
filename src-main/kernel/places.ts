import { chmodSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type { Host } from '#sdk'
import { codeOf, messageOf, UsageError } from '#sdk/errors'

/** In the home: a verified backup that waits to take the place of the present data. */
export const PENDING_RESTORE = 'restoring'

export function homeOf(env: Host['env']): string {
  return resolve(env.BRIDLE_HOME || join(homedir(), '.bridle'))
}

/** The real path of `$BRIDLE_HOME`, which is made if it is missing, and kept for its owner alone. */
export function prepareHome(env: Host['env']): string {
  const home = homeOf(env)
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    keepPrivate(home)
    return realpathSync(home)
  } catch (error) {
    throw new UsageError(`Cannot use ${home} as Bridle's home (${messageOf(error)}). Set BRIDLE_HOME to a folder.`)
  }
}

/** A home that was made by hand lets everyone read it. One that cannot be changed is still of use, for a backup. */
function keepPrivate(home: string): void {
  const { mode, uid } = statSync(home)
  if (uid !== process.getuid?.() || (mode & 0o077) === 0) return
  try {
    chmodSync(home, mode & 0o700)
  } catch (error) {
    if (codeOf(error) !== 'EROFS') throw error
  }
}

/**
 * A path in the installed package. Every built file, entry or chunk, lies directly in a folder of out. The packaged app's
 * archive holds only Electron's main process and the preload. The rest lies beside it, as real files.
 */
export function shipped(path: string): string {
  const root = resolve(__dirname, '../..')
  const isBeside = root.endsWith('.asar') && !path.startsWith('out/preload/')
  return resolve(isBeside ? dirname(root) : root, path)
}
