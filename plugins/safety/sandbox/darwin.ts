// What programs need on macOS, beside what they need everywhere.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { lstatSync, mkdirSync, rmSync } from 'node:fs'
import type { Confinement } from '#sdk'
import { join } from '#sdk/node/paths'
import type { PathRule } from './layout.ts'
import type { User } from './user.ts'

export interface DarwinNeeds {
  rules: PathRule[]
  variables: Record<string, string>
}

type UserFolders = Record<'temp' | 'cache', string>

const JAVA_OPTIONS = [
  // Seatbelt does not take the IPv6 form of 127.0.0.1 for the loopback.
  '-Djava.net.preferIPv4Stack=true',
  '-Djava.rmi.server.hostname=localhost',
  // Otherwise Java's own client never sends the proxy its password.
  '-Djdk.http.auth.tunneling.disabledSchemes=',
]

let known: UserFolders | undefined

function userFolders(): UserFolders {
  const ask = (name: string): string => execFileSync('/usr/bin/getconf', [name], { encoding: 'utf8', env: {} }).trim()
  return (known ??= { temp: ask('DARWIN_USER_TEMP_DIR'), cache: ask('DARWIN_USER_CACHE_DIR') })
}

/**
 * Apple's programs, such as `mktemp` and clang, ask the system for the user's temporary and cache folders, which all the
 * user's apps share. A suffix makes it answer with a folder inside each, and only those two are opened.
 */
export function darwinNeedsOf(
  { temp, caches = temp, sealed }: Confinement,
  { env }: User,
  folders = userFolders(),
  program = process.execPath,
): DarwinNeeds {
  const suffix = `bridle-${createHash('sha256').update(caches).digest('hex').slice(0, 12)}`
  // The system empties the temporary folder by itself, and what is sealed has no use for a cache that lasts.
  const own = [folders.temp, ...(sealed ? [] : [folders.cache])].map((folder) => join(folder, suffix))
  for (const folder of own) {
    // Once the system has removed it, a running job could put a link in its place.
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(folder)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
  }
  // The app's binary, which is also its Node, loads Electron from the Frameworks folder of the outermost bundle.
  const app = /^.*?\.app\/Contents(?=\/)/.exec(program) ?? []
  return {
    rules: [
      ...own.map((path): PathRule => ({ path, access: 'write' })),
      ...app.map((path): PathRule => ({ path, access: 'read' })),
    ],
    variables: {
      DIRHELPER_USER_DIR_SUFFIX: suffix,
      // Where Apple's git and python3 note the real program. The user's own would be trusted outside the sandbox.
      xcrun_db: join(temp, 'xcrun_db'),
      TMPPREFIX: join(temp, 'zsh'),
      ...(!sealed && { JAVA_TOOL_OPTIONS: [...JAVA_OPTIONS, env.JAVA_TOOL_OPTIONS ?? ''].join(' ').trim() }),
    },
  }
}

export function isOwnDarwinFolder(path: string): boolean {
  return /\/T\/bridle-[\da-f]{12}$/.test(path)
}
