import { deserializeMessage, type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { messageOf, type RunningProcess } from '#sdk'
import { splitLines } from '#sdk/shared/plugin-host'
import type { Launch } from './confinement.ts'

const KEPT_STDERR_CHARS = 400
/** How programs say that a file is not there for them. */
const OUT_OF_REACH =
  /Cannot find (module|package)|MODULE_NOT_FOUND|No module named|No such file|ENOENT|EACCES|EROFS|EPERM|Permission denied|Read-only file/i

/** In place of the SDK's own, so that the process is started by `subprocess`: confined, and ended with the kernel. */
export class ProcessTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** Why the process is gone. */
  ending?: string
  private child?: RunningProcess
  private following?: Promise<void>
  private readonly closing = new AbortController()

  constructor(
    private readonly launch: Launch,
    private readonly log: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const { workspace, argv, options } = this.launch
    this.child = await workspace.subprocess.spawn(argv, { ...options, input: true, signal: this.closing.signal })
    this.following = this.follow(this.child)
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.write(serializeMessage(message))
  }

  async close(): Promise<void> {
    this.closing.abort()
    await this.following
  }

  private async follow(child: RunningProcess): Promise<void> {
    let lastWords = ''
    let missedAFile = false
    const complain = (line: string): void => {
      this.log(line)
      missedAFile ||= OUT_OF_REACH.test(line)
      lastWords = `${lastWords}\n${line}`
        .split('\n')
        .filter((each) => each.length <= KEPT_STDERR_CHARS && !/^\s*(at |$)/.test(each))
        .slice(-6)
        .join('\n')
    }
    const read = async (stream: AsyncIterable<string>, receive: (line: string) => void): Promise<void> => {
      const split = splitLines(receive)
      try {
        for await (const piece of stream) split(piece)
        split('\n')
      } catch (error) {
        complain(`It wrote a line that is too long to read. (${messageOf(error)})`)
        child.kill()
      }
    }
    await Promise.all([read(child.stdout, (line) => this.receive(line)), read(child.stderr, complain)])
    const { code, signal } = await child.exited
    const hint = code === 127 ? ' Check that its command is installed, and within its reach.' : ''
    const confined =
      missedAFile && this.launch.options.confinement
        ? ['It runs in the sandbox, which hides the files that you have not listed. Add their folder under Access.']
        : []
    if (!this.closing.signal.aborted)
      this.ending =
        `Its process ended with ${signal ?? `code ${code}`}.${hint}\n${[...confined, lastWords].join('\n')}`.trim()
    this.onclose?.()
  }

  private receive(line: string): void {
    let message: JSONRPCMessage
    try {
      message = deserializeMessage(line)
    } catch {
      // Many servers print a banner among their messages.
      return this.log(line)
    }
    this.onmessage?.(message)
  }
}
