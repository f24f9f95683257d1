import { delimiter } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Environment } from '#sdk'
import { TOOLCHAIN_SETTING } from '#sdk/node/processes'

const LOGIN_SHELL_TIMEOUT_MS = 5000

function fold(name: string): string {
  return process.platform === 'win32' ? name.toUpperCase() : name
}

/** On Windows `PATH` replaces `Path`. */
export function merged(env: Environment, changes: Environment = {}): Environment {
  const changed = new Set(Object.keys(changes).map(fold))
  return { ...Object.fromEntries(Object.entries(env).filter(([name]) => !changed.has(fold(name)))), ...changes }
}

export function withoutSecrets(inherited: Environment, secrets: Iterable<string>): Environment {
  const withheld = new Set([...secrets, 'ELECTRON_RUN_AS_NODE', 'BRIDLE_SAFE_MODE'].map(fold))
  return Object.fromEntries(Object.entries(inherited).filter(([name]) => !withheld.has(fold(name))))
}

/** An app started from its icon lacks what the user's shell profile adds to PATH, and sets for toolchains. */
export async function withLoginSettings(env: Environment): Promise<Environment> {
  const { shellEnv } = await import('shell-env')
  const login = await Promise.race([shellEnv(env.SHELL), sleep(LOGIN_SHELL_TIMEOUT_MS, undefined, { ref: false })])
  if (!login?.PATH) throw new Error(`it gave no PATH within ${LOGIN_SHELL_TIMEOUT_MS / 1000} seconds`)
  const folders = login.PATH.split(delimiter)
  // What only the app's own PATH has was put there on purpose, such as an active virtualenv.
  const own = (env.PATH ?? '').split(delimiter).filter((folder) => folder && !folders.includes(folder))
  const settings = Object.entries(login).filter(([name]) => TOOLCHAIN_SETTING.test(name))
  return { ...Object.fromEntries(settings), ...env, PATH: [...own, ...folders].join(delimiter) }
}

/** An AppImage puts its own folders in the search paths. Bridle's processes need those, and the user's programs do not. */
export function withoutAppImage(env: Environment): Environment {
  const { APPDIR, APPIMAGE, ARGV0: _name, OWD: _folder, ...rest } = env
  if (!APPDIR || !APPIMAGE) return env
  const kept = Object.entries(rest).flatMap(([name, value]) => {
    if (!value?.includes(APPDIR)) return [[name, value] as const]
    const others = value.split(delimiter).filter((folder) => folder && !folder.startsWith(APPDIR))
    return others.length > 0 ? [[name, others.join(delimiter)] as const] : []
  })
  return Object.fromEntries(kept)
}
