import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { BridleError } from '#sdk'
import { startProgram } from '#sdk/node/programs'
import { linkLost, scriptFailure } from './failures.ts'
import { Mark } from './sections.ts'
import type { Transport } from './transport.ts'

const MAX_COMPLAINT_CHARS = 8000

interface Request extends PromiseWithResolvers<Buffer> {
  output: Buffer[]
  verdict: Buffer[]
}

/**
 * The way in to a machine, while it lasts. Its first session is a shell that answers short scripts in order, so a file
 * operation is one round trip. That shell reads from the kernel, so the connection ends even if the kernel is killed.
 */
export class Connection {
  readonly closed: Promise<void>
  private readonly mark = new Mark()
  private readonly requests: Request[] = []
  private readonly sessions = new Set<ChildProcessWithoutNullStreams>()
  private readonly master: ChildProcessWithoutNullStreams
  private answering = false
  private preamble = Buffer.alloc(0)
  private failure?: BridleError

  constructor(
    readonly origin: string,
    readonly transport: Transport,
  ) {
    const master = (this.master = this.start(transport.shell(true)))
    let complaint = ''
    master.stderr.on('data', (chunk) => (complaint = (complaint + String(chunk)).slice(-MAX_COMPLAINT_CHARS)))
    master.stdout.on(
      'data',
      this.mark.splitter((piece, section) => this.receive(piece, section)),
    )
    master.stdin.write(`LC_ALL=C; export LC_ALL; exec 3>&1; ${this.mark.print}\n`)
    master.on('error', (error) => {
      this.failure = transport.missing(error.message)
    })
    // A ProxyCommand can hold the pipes open after `ssh` itself has gone.
    master.on('exit', () => setTimeout(() => master.stderr.destroy(), 200).unref())
    this.closed = new Promise((resolve) =>
      master.on('close', () => {
        this.failure ??= this.answering ? linkLost(origin) : transport.failure(complaint, this.preamble)
        for (const { reject } of this.requests.splice(0)) reject(this.failure)
        // Past the server's limit of sessions, one has a connection of its own.
        for (const session of this.sessions) session.kill()
        transport.close?.()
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
    const session = this.start(this.transport.shell(false, flags))
    this.sessions.add(session)
    return session.on('exit', () => this.sessions.delete(session))
  }

  close(): Promise<void> {
    this.master.kill()
    return this.closed
  }

  private start(argv: string[]): ChildProcessWithoutNullStreams {
    // With no terminal of its own, a jump host cannot prompt either.
    const child = startProgram(argv, {
      env: this.transport.env,
      detached: process.platform !== 'win32',
    }) as ChildProcessWithoutNullStreams
    child.stdin.on('error', () => {})
    return child
  }

  /** What a login prints comes first. After it, each request has a section of output and one with its verdict. */
  private receive(piece: Buffer, section: number): void {
    if (section === 0)
      return void (this.preamble = Buffer.concat([this.preamble, piece]).subarray(0, MAX_COMPLAINT_CHARS))
    this.answering = true
    if (piece.length > 0) return void this.requests[0]?.[section % 2 === 1 ? 'output' : 'verdict'].push(piece)
    if (section === 1 || section % 2 === 0) return
    const { output, verdict, resolve, reject } = this.requests.shift()!
    const [, status, complaint = ''] = /^(\d+) (.*)$/s.exec(Buffer.concat(verdict).toString()) ?? []
    if (status === '0') resolve(Buffer.concat(output))
    else reject(scriptFailure(this.origin, complaint))
  }
}
