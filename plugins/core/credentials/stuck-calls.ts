let unanswered = 0

/** Becomes a shell that exits with the same code, which ends every thread. */
function leave(code: number): void {
  process.execve?.('/bin/sh', ['sh', '-c', `exit ${code}`], {})
}

/**
 * A call into the keychain holds one of Node's worker threads and cannot be cancelled, and an exit waits for those
 * threads. This lets the process end while such a call is still unanswered. Windows does not wait.
 */
export function abandonOnExit<Result>(call: Promise<Result>): Promise<Result> {
  if (process.platform === 'win32') return call
  if (unanswered++ === 0) process.on('exit', leave)
  return call.finally(() => {
    if (--unanswered === 0) process.off('exit', leave)
  })
}
