import { basename } from 'node:path'
import type { Environment, Pty } from '#sdk'
import { findPowerShell7, windowsPowerShell } from '#sdk/node/programs'
import { openPty } from '#sdk/node/pty'

export function openShell(cwd: string, env: Environment): Pty {
  const shell = process.platform === 'win32' ? (findPowerShell7(env) ?? windowsPowerShell(env)) : env.SHELL || 'bash'
  // On macOS a profile is read only by a login shell, so terminals there start one.
  const args = process.platform === 'darwin' ? ['-l'] : []
  return openPty(basename(shell, '.exe'), [shell, ...args], cwd, { LANG: 'C.UTF-8', ...env, COLORTERM: 'truecolor' })
}
