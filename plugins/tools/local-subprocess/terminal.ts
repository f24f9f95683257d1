import { basename } from 'node:path'
import { spawn } from 'node-pty'
import type { Pty } from '#sdk'
import type { Environment } from './environment.ts'

/** How long a shell that ignores the hang-up has before it is forced. */
const GRACE_MS = 1000

export function openPty(cwd: string, env: Environment): Pty {
  const windows = process.platform === 'win32'
  const shell = windows ? 'powershell.exe' : env.SHELL || 'bash'
  // On macOS a profile is read only by a login shell, so terminals there start one.
  const args = process.platform === 'darwin' ? ['-l'] : []
  const pty = spawn(shell, args, {
    cwd,
    name: 'xterm-256color',
    env: { LANG: 'C.UTF-8', ...env, COLORTERM: 'truecolor' },
  })
  let over = false
  const exited = new Promise<void>((resolve) =>
    pty.onExit(() => {
      over = true
      resolve()
    }),
  )
  return {
    name: basename(shell, '.exe'),
    exited,
    onData: (listener) => void pty.onData(listener),
    write: (text) => pty.write(text),
    resize: (columns, rows) => pty.resize(columns, rows),
    pause: () => pty.pause(),
    resume: () => pty.resume(),
    kill() {
      pty.kill()
      if (!windows) setTimeout(() => over || pty.kill('SIGKILL'), GRACE_MS).unref()
    },
  }
}
