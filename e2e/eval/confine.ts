// Confinement for what has none of its own: pi, and the checks, which run code that a model wrote.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { dirname } from 'node:path'

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix/store', '/run/systemd/resolve']
const NODE_FOLDER = dirname(process.execPath)
const MAX_STDERR_CHARS = 20_000

/** The same for every harness and for the checks: this Node, and the system's programs. */
export const PATH = `${NODE_FOLDER}:/usr/local/bin:/usr/bin:/bin`

export interface Confinement {
  write: string[]
  read?: string[]
  network?: true
}

export interface Launch {
  /** Node's arguments. */
  args: string[]
  cwd: string
  env: Record<string, string | undefined>
  input?: string
  seconds: number
  /** Without one, the program has all the user's access. */
  confinement?: Confinement
  /** Gets each line of standard output. `stop` kills the program, and no line follows it. */
  onLine(line: string, stop: () => void): void
}

export interface Exit {
  code: number | null
  stderr: string
  timedOut: boolean
}

function bubblewrap({ write, read = [], network }: Confinement, cwd: string): string[] {
  return [
    ...'bwrap --unshare-all --die-with-parent --new-session --cap-drop ALL'.split(' '),
    ...'--proc /proc --dev /dev --tmpfs /tmp'.split(' '),
    ...(network ? ['--share-net'] : []),
    ...[...SYSTEM, NODE_FOLDER, ...read].flatMap((path) => ['--ro-bind-try', path, path]),
    ...write.flatMap((path) => ['--bind', path, path]),
    '--remount-ro',
    '/',
    '--chdir',
    cwd,
  ]
}

export async function runNode({ args, cwd, env, input, seconds, confinement, onLine }: Launch): Promise<Exit> {
  const [program, ...rest] = [...(confinement ? bubblewrap(confinement, cwd) : []), process.execPath, ...args]
  const child = spawn(program!, rest, { cwd, env: { PATH, ...env } })
  const exit: Exit = { code: null, stderr: '', timedOut: false }
  let unfinished = ''

  function stop(): void {
    child.kill('SIGKILL')
    // An unconfined program's children may keep the pipes open.
    for (const stream of [child.stdout, child.stderr]) stream.destroy()
  }
  const timer = setTimeout(() => {
    exit.timedOut = true
    stop()
  }, seconds * 1000)

  child.stdin.on('error', () => {}).end(input)
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    exit.stderr = (exit.stderr + text).slice(-MAX_STDERR_CHARS)
  })
  // Not readline, which also splits at the Unicode line separators that JSON leaves in its strings.
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    const lines = (unfinished + text).split('\n')
    unfinished = lines.pop()!
    for (const line of lines) if (!child.killed) onLine(line, stop)
  })
  const [code] = await once(child, 'close').finally(() => clearTimeout(timer))
  return { ...exit, code }
}
