import { delimiter } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export type Environment = Record<string, string | undefined>

const LOGIN_SHELL_TIMEOUT_MS = 5000

export function withoutSecrets(inherited: Environment, secrets: Iterable<string>): Environment {
  const fold = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name)
  const withheld = new Set([...secrets, 'ELECTRON_RUN_AS_NODE'].map(fold))
  return Object.fromEntries(Object.entries(inherited).filter(([name]) => !withheld.has(fold(name))))
}

/** An app started from its icon lacks what the user's shell profile adds to PATH. */
export async function withLoginPath(env: Environment): Promise<Environment> {
  const { shellEnv } = await import('shell-env')
  const login = await Promise.race([shellEnv(env.SHELL), sleep(LOGIN_SHELL_TIMEOUT_MS, undefined, { ref: false })])
  if (!login?.PATH) throw new Error(`it gave no PATH within ${LOGIN_SHELL_TIMEOUT_MS / 1000} seconds`)
  const folders = login.PATH.split(delimiter)
  // What only the app's own PATH has was put there on purpose, such as an active virtualenv.
  const own = (env.PATH ?? '').split(delimiter).filter((folder) => folder && !folders.includes(folder))
  return { ...env, PATH: [...own, ...folders].join(delimiter) }
}
