import { deserializeMessage, type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { messageOf, type RunningProcess } from '#sdk'
import { splitLines } from '#sdk/shared/plugin-host'
import type { Launch } from './confinement.ts'

const KEPT_STDERR_CHARS = 400

/** In place of the SDK's own, so that the process is started by `subprocess`: confined, and ended with the kernel. */
export class ProcessTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  /** Why the process is gone. */
  ending?: string
  private child?: RunningProcess
  private readonly closing = new AbortController()

  constructor(
    private readonly launch: Launch,
    private readonly log: (line: string) => void,
  ) {}

  async start(): Promise<void> {
    const { workspace, argv, options } = this.launch
    this.child = await workspace.subprocess.spawn(argv, { ...options, input: true, signal: this.closing.signal })
    void this.follow(this.child)
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.write(serializeMessage(message))
  }

  async close(): Promise<void> {
    this.closing.abort()
    await this.child?.exited
  }

  private async follow(child: RunningProcess): Promise<void> {
    let lastWords = ''
    const complain = (line: string): void => {
      this.log(line)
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
    this.ending = `Its process ended with ${signal ?? `code ${code}`}.${hint}\n${lastWords}`.trim()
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
