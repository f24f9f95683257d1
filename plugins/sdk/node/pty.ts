import { spawn } from 'node-pty'
import type { Pty } from '../workspace.ts'

/** How long a program that ignores the hang-up has before it is forced. */
const GRACE_MS = 1000

/** Runs a program of this machine on a pseudo-terminal. Import it lazily: it loads a native module. */
export function openPty(
  name: string,
  [program = '', ...args]: string[],
  cwd: string,
  env: Record<string, string | undefined>,
): Pty {
  const pty = spawn(program, args, { cwd, name: 'xterm-256color', env })
  let over = false
  const exited = new Promise<void>((resolve) =>
    pty.onExit(() => {
      over = true
      resolve()
    }),
  )
  return {
    name,
    exited,
    onData: (listener) => void pty.onData(listener),
    write: (text) => pty.write(text),
    resize: (columns, rows) => pty.resize(columns, rows),
    pause: () => pty.pause(),
    resume: () => pty.resume(),
    kill() {
      pty.kill()
      if (process.platform !== 'win32') setTimeout(() => over || pty.kill('SIGKILL'), GRACE_MS).unref()
    },
  }
}
