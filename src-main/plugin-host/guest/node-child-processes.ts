// A program that is started for a session runs in a sandbox that the kernel makes, where it sees that session's workspace.
import childProcess, { type ChildProcess, type SpawnSyncOptions, type SpawnSyncReturns } from 'node:child_process'
import { resolve } from 'node:path'
import { Readable, Writable } from 'node:stream'
import type { ExitStatus } from '#sdk'
import { acting } from './acting.ts'
import { kernel } from './kernel.ts'

/** What Node has made of the arguments of `spawn`, `exec` and `execFile`. */
interface Launch {
  file: string
  args: string[]
  cwd?: string
  envPairs: string[]
  stdio?: string | unknown[]
}

const SHELL = '/bin/sh'
/** The exit code of a shell that did not find the program. */
const NOT_FOUND = 127
/** How the kernel sends standard output and standard error. */
const ENCODINGS = ['latin1', 'utf8'] as const
const startingEnv = { ...process.env }

/** The variables that it did not change belong to this sandbox, and the program's has its own. */
function requestFor(argv: string[], cwd: string | URL | undefined, env: [string, unknown][]): object {
  const changed = env.filter(([name, value]) => value !== undefined && value !== startingEnv[name])
  return {
    argv: argv.map((word) => acting.locate(word)),
    cwd: acting.locate(resolve(cwd instanceof URL ? decodeURIComponent(cwd.pathname) : (cwd ?? '.'))),
    env: Object.fromEntries(changed.map(([name, value]) => [name, acting.locate(String(value))])),
  }
}

function notFound(file: string): Error {
  return Object.assign(new Error(`spawn ${file} ENOENT`), { code: 'ENOENT', syscall: `spawn ${file}`, path: file })
}

function launch(child: ChildProcess, { file, args, cwd, envPairs }: Launch, modes: unknown[]): void {
  const env = envPairs.map((pair): [string, string] => [
    pair.slice(0, pair.indexOf('=')),
    pair.slice(pair.indexOf('=') + 1),
  ])
  const started = kernel.call('process.start', acting.current(), requestFor([file, ...args.slice(1)], cwd, env))
  const call = (method: string, ...rest: unknown[]): Promise<unknown> =>
    started.then(
      (id) => kernel.call(`process.${method}`, id, ...rest),
      () => undefined,
    )

  const stdin = new Writable({
    write: (bytes: Buffer, _, done) => void call('write', bytes.toString('base64')).then(() => done(), done),
    final: (done) => void call('write', null).then(() => done(), done),
  })
  const outputs = ENCODINGS.map(
    (encoding, index) =>
      new Readable({
        read() {
          call('read', index).then(
            (text) => this.push(typeof text === 'string' ? Buffer.from(text, encoding) : null),
            (error: Error) => this.destroy(error),
          )
        },
      }),
  )
  const closed = Promise.all(outputs.map((output) => new Promise((done) => output.once('close', done))))
  const stdio = [stdin, ...outputs].map((stream, index) => (modes[index] === 'pipe' ? stream : null))
  if (!stdio[0]) stdin.end()
  for (const output of outputs) if (!stdio.includes(output)) output.resume()
  Object.assign(child, {
    stdio,
    stdin: stdio[0],
    stdout: stdio[1],
    stderr: stdio[2],
    spawnfile: file,
    spawnargs: args,
    kill: () => (Object.assign(child, { killed: true }), void call('end'), true),
  })

  async function follow(): Promise<void> {
    let exit: ExitStatus = { code: -2, signal: null }
    try {
      await started
      child.emit('spawn')
      exit = (await call('exited')) as ExitStatus
      if (exit.code === NOT_FOUND && file !== SHELL) throw notFound(file)
      Object.assign(child, { exitCode: exit.code, signalCode: exit.signal }).emit('exit', exit.code, exit.signal)
    } catch (error) {
      child.emit('error', error)
    }
    for (const output of outputs)
      if (output.readableFlowing === null && output.listenerCount('readable') === 0) output.resume()
    await closed
    await call('forget')
    child.emit('close', exit.code, exit.signal)
  }
  void follow()
}

function runSync(file: string, args: string[], options: SpawnSyncOptions): Partial<SpawnSyncReturns<Buffer | string>> {
  const { cwd, env = process.env, input = '', timeout, shell, encoding } = options
  const argv = shell ? [typeof shell === 'string' ? shell : SHELL, '-c', [file, ...args].join(' ')] : [file, ...args]
  try {
    const request = requestFor(argv, cwd, Object.entries(env))
    const ran = kernel.ask(
      'process.run',
      acting.current(),
      request,
      Buffer.from(input as string).toString('base64'),
      timeout,
    ) as ExitStatus & Record<'stdout' | 'stderr', string> & { timedOut: boolean }
    if (ran.code === NOT_FOUND && !shell && file !== SHELL) throw notFound(file)
    const [stdout, stderr] = [ran.stdout, ran.stderr]
      .map((text, index) => Buffer.from(text, ENCODINGS[index]))
      .map((bytes) => (encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes))
    const late = ran.timedOut && {
      error: Object.assign(new Error(`spawnSync ${file} ETIMEDOUT`), { code: 'ETIMEDOUT' }),
    }
    return {
      status: ran.code,
      signal: ran.signal as NodeJS.Signals,
      stdout,
      stderr,
      output: [null, stdout!, stderr!],
      ...late,
    }
  } catch (error) {
    return { status: null, signal: null, error: error as Error }
  }
}

function spawnSync(file: string, ...rest: unknown[]): ReturnType<typeof runSync> {
  const options = rest.find((each) => each && !Array.isArray(each)) as SpawnSyncOptions | undefined
  return runSync(file, rest.find(Array.isArray) ?? [], options ?? {})
}

function outputOf(command: string, result: ReturnType<typeof runSync>): unknown {
  if (result.status === 0 && !result.error) return result.stdout
  const { error = new Error(`Command failed: ${command}\n${String(result.stderr)}`), ...rest } = result
  throw Object.assign(error, rest)
}

export function relayChildProcesses(): void {
  const prototype = childProcess.ChildProcess.prototype as ChildProcess & { spawn(options: Launch): unknown }
  const own = Reflect.get(prototype, 'spawn') as (options: Launch) => unknown
  prototype.spawn = function (options) {
    const { stdio = 'pipe' } = options
    const modes = [0, 1, 2].map((index) => (Array.isArray(stdio) ? (stdio[index] ?? 'pipe') : stdio))
    // A channel, a descriptor or a further pipe cannot reach another sandbox.
    const isPlain = [stdio, modes]
      .flat()
      .every((mode) => !mode || ['pipe', 'ignore', 'inherit'].includes(mode as string))
    const hasMorePipes = Array.isArray(stdio) && stdio.slice(modes.length).includes('pipe')
    return acting.current() && isPlain && !hasMorePipes ? launch(this, options, modes) : own.call(this, options)
  }

  const relayed = {
    spawnSync,
    execFileSync: (file: string, ...rest: unknown[]) => outputOf(file, spawnSync(file, ...rest)),
    execSync: (command: string, options?: SpawnSyncOptions) =>
      outputOf(command, runSync(command, [], { ...options, shell: options?.shell ?? true })),
  }
  for (const [name, work] of Object.entries(relayed)) {
    const original = Reflect.get(childProcess, name) as typeof work
    Reflect.set(
      childProcess,
      name,
      (...args: unknown[]) => Reflect.apply(acting.current() ? work : original, undefined, args) as unknown,
    )
  }
}
