import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { BridleError, type Environment, type ExitStatus, messageOf, type RunningProcess, type SpawnOptions } from '#sdk'
import { relay } from '#sdk/node/relay'
import * as posixTree from './process-tree.ts'

/** How long output may stay open after the process ended, before whatever holds it is ended too. */
const LINGER_MS = 200

export async function run(
  argv: string[],
  cwd: string,
  env: Environment,
  { signal, encoding, input }: Pick<SpawnOptions, 'signal' | 'encoding' | 'input'>,
): Promise<RunningProcess> {
  const { startTree } = process.platform === 'win32' ? await import('./windows-tree.ts') : posixTree
  signal?.throwIfAborted()
  const tree = startTree(argv, cwd, env, input ? 'pipe' : 'ignore')
  const { root } = tree
  await once(root, 'spawn').catch((error: unknown) => {
    throw new BridleError(
      'SPAWN_FAILED',
      `Could not start ${argv[0]} in ${cwd}. Check that both exist. (${messageOf(error)})`,
    )
  })

  const [stdout, stderr] = [relay(root.stdout as Readable, encoding), relay(root.stderr as Readable)]
  let ending: Promise<void> | undefined
  let over = false

  function kill(): void {
    if (!over) ending ??= tree.end()
  }

  async function finish(): Promise<ExitStatus> {
    const [code, exitSignal] = (await once(root, 'exit')) as [number | null, string | null]
    const drained = Promise.all([stdout.drain(), stderr.drain()]).then(() => true)
    const drainsSoon = (): Promise<boolean> => Promise.race([drained, sleep(LINGER_MS, false, { ref: false })])
    if (!(await drainsSoon())) kill()
    over = true
    if (ending) await ending.then(drainsSoon)
    else tree.release()
    stdout.close()
    stderr.close()
    signal?.removeEventListener('abort', kill)
    return { code, signal: exitSignal }
  }

  signal?.addEventListener('abort', kill)
  if (signal?.aborted) kill()
  // A process that has stopped reading says so by ending.
  root.stdin?.on('error', () => {})
  return {
    stdout: stdout.text,
    stderr: stderr.text,
    exited: finish(),
    write: (text) => void root.stdin?.write(text),
    stdin: root.stdin ?? undefined,
    kill,
  }
}
