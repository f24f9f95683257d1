import { PassThrough, type Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ExitStatus, RunningProcess, SpawnOptions } from '#sdk'
import { WATCHDOG } from '#sdk/node/processes'
import { relay } from '#sdk/node/relay'
import type { Connection } from './connection.ts'
import { linkLost } from './failures.ts'
import { Mark, quote } from './sections.ts'

/** How long output may stay open after the process ended, before whatever holds it is ended too. */
const LINGER_MS = 500
/** How long the watchdog has to report back, before the session is closed from this end. */
const PATIENCE_MS = 5000

/**
 * The session's input is the watchdog's lifeline: it closes on a kill, and when the link or the kernel dies. The
 * watchdog holds the output open, on descriptor 4, until it is done. The exit code goes between two marks on stderr,
 * because that of `ssh` cannot be told from a failure of its own. A command that signals its whole group ends the
 * shell that would print the code, so a trap prints the marks with nothing between.
 */
function launcher(argv: string[], cwd: string, { print }: Mark): string {
  return `{
kill -s 0 -- -$$ || { echo 'This machine gives a command no process group, so it could not be ended.' >&2; exit; }
${print}; ${print} >&2
exec 3<&0 4>&1 </dev/null
${WATCHDOG}
exec 5>&2 2>/dev/null
signalled() { ${print}; ${print}; exit; }
trap 'signalled >&5' HUP INT TERM
{
  (cd -- ${quote(cwd)} && exec ${argv.map(quote).join(' ')}) 3<&- 4>&-
  printf '%s%s%s' "$(${print})" $? "$(${print})" >&2
} 2>&5 5>&- | cat
kill -s KILL 0
}\n`
}

export function runRemotely(
  connection: Connection,
  argv: string[],
  { cwd, signal, encoding }: Pick<SpawnOptions, 'cwd' | 'signal' | 'encoding'>,
): RunningProcess {
  signal?.throwIfAborted()
  const mark = new Mark()
  const script = launcher(argv, cwd, mark)
  const session = connection.openSession()
  session.stdin.write(script)

  const [output, errors] = [new PassThrough(), new PassThrough()]
  const [stdout, stderr] = [relay(output, encoding), relay(errors)]
  const timers: NodeJS.Timeout[] = []
  let [preamble, code] = ['', '']
  let started = false
  let ended = false
  let killed = false

  function forward(
    from: Readable,
    to: PassThrough,
    passes: (piece: Buffer, section: number) => boolean,
  ): Promise<unknown> {
    const split = mark.splitter((piece, section) => {
      if (passes(piece, section) && !to.write(piece)) from.pause()
    })
    to.on('drain', () => from.resume())
    return new Promise((resolve) => from.on('data', split).on('error', resolve).on('close', resolve))
  }

  const forwarded = Promise.all([
    forward(session.stdout, output, (_, section) => section > 0),
    forward(session.stderr, errors, (piece, section) => {
      started ||= section > 0
      if (section === 0) preamble += String(piece)
      if (section === 2) code += String(piece)
      if (section === 3 && piece.length === 0) {
        ended = true
        void drain()
        timers.push(setTimeout(kill, LINGER_MS))
      }
      return section % 2 === 1
    }),
  ])

  function drain(): Promise<unknown> {
    return Promise.all([stdout.drain(), stderr.drain()])
  }

  function kill(): void {
    if (killed) return
    killed = true
    void drain()
    session.stdin.end()
    timers.push(setTimeout(() => session.kill(), PATIENCE_MS))
  }

  async function finish(): Promise<ExitStatus> {
    await new Promise((resolve) => session.on('exit', resolve).on('error', resolve))
    const wasKilled = killed
    const drained = drain()
    // Only an answer shows that the session ended by itself, and not with the link.
    const isLinkDown = await connection.run(':').then(
      () => false,
      () => true,
    )
    await Promise.race([forwarded, sleep(LINGER_MS, undefined, { ref: false })])
    // Past the server's limit of sessions it has a connection of its own, which can drop alone.
    const lost = isLinkDown || (started && !ended && !wasKilled)
    killed = true
    timers.forEach(clearTimeout)
    signal?.removeEventListener('abort', kill)
    for (const pipe of session.stdio) pipe?.destroy()
    output.end()
    errors.end(lost ? `\n${linkLost(connection.origin).message}` : started ? '' : preamble)
    await drained
    stdout.close()
    stderr.close()
    if (lost) return { code: null, signal: null, lost }
    if (!started) return { code: 255, signal: null }
    return code ? { code: Number(code), signal: null } : { code: null, signal: 'SIGTERM' }
  }

  signal?.addEventListener('abort', kill)
  return { stdout: stdout.text, stderr: stderr.text, exited: finish(), write: () => {}, kill }
}
