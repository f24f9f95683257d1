import { createResultMessage, type ToolCallInput, type ToolExecution, type ToolResult, type Tools } from '#sdk'

const MAX_PARALLEL_CALLS = 8

type InnerCall = ToolCallInput & { parentCallId: string }

export interface FinishedCall {
  name: string
  arguments: string
  /** Whether it could overlap others, as a read can. */
  safe: boolean
  result: ToolResult
}

/** The calls of one program. They start in the order in which it made them, and overlap only if each says that it may. */
export class ProgramCalls {
  readonly finished: FinishedCall[] = []
  made = 0
  private readonly running = new Set<Promise<unknown>>()
  private readonly abort = new AbortController()
  private admitted: Promise<unknown> = Promise.resolve()
  private failed = false

  constructor(
    private readonly tools: Tools,
    private readonly program: Pick<ToolExecution, 'agent' | 'callId'>,
    /** Resolves once the program has had the chance to act on what it was told. */
    private readonly caughtUp: () => Promise<unknown>,
  ) {}

  /** Nothing, if the program ended before the call's turn came. */
  make(name: string, args: string): Promise<ToolResult | undefined> {
    const { agent, callId: parentCallId } = this.program
    const callId = `${parentCallId}.${++this.made}`
    const call = { agent, callId, parentCallId, name, arguments: args, signal: this.abort.signal }
    return new Promise((resolve, reject) => {
      this.admitted = this.admitted.then(() => this.admit(call, resolve, reject)).catch(reject)
    })
  }

  /** Cancels what runs and drops what waits. Every call that was logged has its result when this resolves. */
  async end(): Promise<void> {
    this.abort.abort()
    await this.admitted
    await Promise.all(this.running)
  }

  private async admit(
    call: InnerCall,
    resolve: (result?: ToolResult) => void,
    reject: (error: unknown) => void,
  ): Promise<void> {
    const safe = !call.signal.aborted && (await this.tools.isConcurrencySafe(call))
    while (this.running.size >= (safe ? MAX_PARALLEL_CALLS : 1)) await Promise.race(this.running)
    // Under Promise.all a failure ends the program, and the next change must not slip in before it has.
    if (this.failed && !safe) {
      this.failed = false
      await this.caughtUp()
    }
    if (call.signal.aborted) return resolve()
    const done: Promise<unknown> = this.run(call, safe)
      .then(resolve, reject)
      .finally(() => this.running.delete(done))
    this.running.add(done)
    if (!safe) await done
  }

  private async run(call: InnerCall, safe: boolean): Promise<ToolResult> {
    const { agent, parentCallId, callId, name, arguments: args } = call
    agent.session.append('tool/code-dispatch', { parentCallId, callId, name, arguments: args })
    const result = await this.tools.execute(call)
    const { content, isError, meta, notices } = result
    agent.session.append('tool/code-result', { callId, message: createResultMessage(callId, content, isError), meta })
    this.failed ||= isError
    const kept = { isError, content: isError ? content : [], meta, notices }
    this.finished.push({ name, arguments: args, safe, result: kept })
    return result
  }
}
