import { type ChildProcess, spawn } from 'node:child_process'
import type { Duplex } from 'node:stream'
import type { Environment } from '#sdk'
import { WATCHDOG } from '#sdk/node/processes'

export type Input = 'pipe' | 'ignore'

/** A process with all that it starts. */
export interface ProcessTree {
  root: ChildProcess
  /** Asks every process in it to stop, then forces them. */
  end(): Promise<void>
  /** The quick way to end it, for when the root is gone and nothing holds its output. */
  release(): void
}

/** Leaves the watchdog in the new process group, then becomes the program. */
const LAUNCHER = `${WATCHDOG}
exec "$@" 3<&-
`

export function startTree(argv: string[], cwd: string, env: Environment, stdin: Input): ProcessTree {
  // `detached` makes a session of its own, so there is no terminal for a password prompt to open.
  const root = spawn('/bin/sh', ['-c', LAUNCHER, 'bridle', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: [stdin, 'pipe', 'pipe', 'pipe'],
  })
  const lifeline = root.stdio[3] as Duplex
  const watchdogGone = new Promise((resolve) => lifeline.on('error', resolve).on('close', resolve).resume())

  function release(): void {
    try {
      if (root.pid) process.kill(-root.pid, 'SIGKILL')
    } catch {
      // The group is already empty.
    }
  }

  async function end(): Promise<void> {
    lifeline.end()
    // A command can stop or kill its own watchdog.
    const fallback = setTimeout(release, lifeline.destroyed ? 0 : 3000)
    await watchdogGone
    clearTimeout(fallback)
    release()
  }

  return { root, end, release }
}
