import { isAbsolute } from 'node:path'
import { join } from '#sdk/node/paths'

/** Whose toolchains and settings a command gets. */
export interface User {
  home: string
  env: Record<string, string | undefined>
}

/** The path in a variable or else, in the home, the place that its program takes by default. */
export function placeOf({ home, env }: User, variable: string, usual: string): string {
  const named = env[variable]
  return named && isAbsolute(named) ? named : join(home, usual)
}

export function configFolderOf(user: User): string {
  return placeOf(user, 'XDG_CONFIG_HOME', '.config')
}

export function dataFolderOf(user: User): string {
  return placeOf(user, 'XDG_DATA_HOME', '.local/share')
}

export function cacheFolderOf(user: User): string {
  return placeOf(user, 'XDG_CACHE_HOME', process.platform === 'darwin' ? 'Library/Caches' : '.cache')
}
