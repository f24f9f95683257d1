import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { Duplex } from 'node:stream'
import { BridleError, type Host } from '#sdk'
import { join } from '#sdk/node/paths'
import { findProgram, startProgram, variableIn } from '#sdk/node/programs'
import { argumentsFor, destinationOf } from './address.ts'
import { connectionFailure, linkLost, scriptFailure } from './failures.ts'
import { Mark } from './sections.ts'

/** OpenSSH for Windows cannot share a connection, so there each session makes its own. */
const WINDOWS = process.platform === 'win32'

/** Host keys are left to the user's configuration. Under BatchMode, whatever would ask fails. */
const OPTIONS = Object.entries({
  BatchMode: 'yes',
  ConnectTimeout: 15,
  ServerAliveInterval: 10,
  ServerAliveCountMax: 3,
  ControlPersist: 'no',
  ForwardAgent: 'no',
  ForwardX11: 'no',
  ClearAllForwardings: 'yes',
  PermitLocalCommand: 'no',
  RemoteCommand: 'none',
  EscapeChar: 'none',
  LogLevel: 'ERROR',
}).map(([option, value]) => `-o${option}=${value}`)

/** All that `ssh` gets of the environment, so that no `SendEnv` can pass a secret on. */
const NEEDED_BY_SSH = [
  'PATH',
  'HOME',
  'USER',
  'LOGNAME',
  'SHELL',
  'TMPDIR',
  'XDG_RUNTIME_DIR',
  'SSH_AUTH_SOCK',
  'KRB5CCNAME',
  ...(WINDOWS
    ? ['SystemRoot', 'ProgramData', 'USERPROFILE', 'USERNAME', 'USERDOMAIN', 'ComSpec', 'PATHEXT', 'TEMP']
    : []),
]

/** Every login shell reads this alike. What is to run follows on standard input, where only `sh` reads it. */
const SHELL = 'exec /bin/sh'
const MAX_COMPLAINT_CHARS = 8000

interface Request extends PromiseWithResolvers<Buffer> {
  output: Buffer[]
  verdict: Buffer[]
}

function missing(detail: string): BridleError {
  return new BridleError('SSH_MISSING', `Could not start ssh. Install OpenSSH's client. (${detail})`)
}

/**
 * One `ssh` that other sessions share. Its own session is a shell that answers short scripts in order, so a file
 * operation is one round trip. That shell reads from the kernel, so the connection ends even if the kernel is killed.
 */
export class Connection {
  readonly closed: Promise<void>
  readonly program: string
  readonly env: Record<string, string | undefined>
  private readonly folder: string
  private readonly mark = new Mark()
  private readonly requests: Request[] = []
  private readonly sessions = new Set<ChildProcessWithoutNullStreams>()
  private readonly master: ChildProcessWithoutNullStreams
  private answering = false
  private failure?: BridleError

  constructor(
    readonly origin: string,
    private readonly userEnv: Host['env'],
  ) {
    const program = findProgram('ssh', userEnv)
    if (!program) throw missing('It is not on the PATH.')
    this.program = program
    this.folder = mkdtempSync(join(tmpdir(), 'bridle-ssh-'))
    this.env = {
      ...Object.fromEntries(NEEDED_BY_SSH.map((name) => [name, variableIn(userEnv, name)])),
      SSH_ASKPASS_REQUIRE: 'never',
    }
    const master = (this.master = this.start(['-T', `-oControlMaster=${WINDOWS ? 'no' : 'yes'}`]))
    let complaint = ''
    master.stderr.on('data', (chunk) => (complaint = (complaint + String(chunk)).slice(-MAX_COMPLAINT_CHARS)))
    master.stdout.on(
      'data',
      this.mark.splitter((piece, section) => this.receive(piece, section)),
    )
    master.stdin.write(`LC_ALL=C; export LC_ALL; exec 3>&1; ${this.mark.print}\n`)
    master.on('error', (error) => {
      this.failure = missing(error.message)
    })
    // A ProxyCommand can hold the pipes open after `ssh` itself has gone.
    master.on('exit', () => setTimeout(() => master.stderr.destroy(), 200).unref())
    this.closed = new Promise((resolve) =>
      master.on('close', () => {
        this.failure ??= this.answering ? linkLost(origin) : connectionFailure(origin, complaint)
        for (const { reject } of this.requests.splice(0)) reject(this.failure)
        // Past the server's limit of sessions, one has a connection of its own.
        for (const session of this.sessions) session.kill()
        rmSync(this.folder, { recursive: true, force: true })
        resolve()
      }),
    )
  }

  /** What a script prints. A script that arrives in part does not run at all. */
  run(script: string | Buffer): Promise<Buffer> {
    if (this.failure) return Promise.reject(this.failure)
    const request = { ...Promise.withResolvers<Buffer>(), output: [], verdict: [] }
    this.requests.push(request)
    const { print } = this.mark
    const end = `\n} 2>&1 >&3 3>&- </dev/null); s=$?; ${print}; printf '%s %s' $s "$e"; ${print}\n`
    this.master.stdin.write(Buffer.concat(['e=$({ ', script, end].map((part) => Buffer.from(part))))
    return request.promise
  }

  /** A further `sh`, in a session of its own. */
  openSession(flags: string[] = []): ChildProcessWithoutNullStreams {
    const session = this.start(['-T', '-oControlMaster=no', ...flags])
    this.sessions.add(session)
    return session.on('exit', () => this.sessions.delete(session))
  }

  /** A connection to a port of that machine's loopback. No port opens on this one. */
  openTunnel(port: number): Duplex {
    const tunnel = this.openSession(['-W', `localhost:${port}`])
    tunnel.stderr.resume()
    return Duplex.from({ readable: tunnel.stdout, writable: tunnel.stdin })
      .on('error', () => undefined)
      .on('close', () => tunnel.kill())
  }

  argumentsOf(flags: string[], command: string): string[] {
    const file = this.userEnv.BRIDLE_SSH_CONFIG
    const socket = WINDOWS ? 'none' : join(this.folder, 's').replaceAll('%', '%%')
    const destination = argumentsFor(destinationOf(this.origin))
    return [...(file ? ['-F', file] : []), ...OPTIONS, ...flags, '-S', socket, ...destination, command]
  }

  close(): Promise<void> {
    this.master.kill()
    return this.closed
  }

  private start(flags: string[]): ChildProcessWithoutNullStreams {
    // With no terminal of its own, a jump host cannot prompt either.
    const child = startProgram([this.program, ...this.argumentsOf(flags, SHELL)], {
      env: this.env,
      detached: !WINDOWS,
    }) as ChildProcessWithoutNullStreams
    child.stdin.on('error', () => {})
    return child
  }

  /** What a login prints comes first. After it, each request has a section of output and one with its verdict. */
  private receive(piece: Buffer, section: number): void {
    if (section === 0) return
    this.answering = true
    if (piece.length > 0) return void this.requests[0]?.[section % 2 === 1 ? 'output' : 'verdict'].push(piece)
    if (section === 1 || section % 2 === 0) return
    const { output, verdict, resolve, reject } = this.requests.shift()!
    const [, status, complaint = ''] = /^(\d+) (.*)$/s.exec(Buffer.concat(verdict).toString()) ?? []
    if (status === '0') resolve(Buffer.concat(output))
    else reject(scriptFailure(this.origin, complaint))
  }
}
