import { PACKAGE_REGISTRIES, type ToolExecution, type Tools } from '#sdk'

/** Asked when a command first reaches for a registry, while its connection waits. No list of commands could foresee that. */
export class RegistryQuestion {
  /** Absent until it is asked. */
  answer?: Promise<boolean>
  isOpen = false
  waitedMs = 0
  /** Why the user refused, for the model. */
  refusal?: string
  private readonly closed = new AbortController()

  constructor(
    private readonly tools: Tools,
    private readonly exec: ToolExecution<unknown>,
  ) {}

  async ask(host: string): Promise<boolean> {
    if (!this.closed.signal.aborted) this.answer ??= this.put(host)
    return this.answer ?? false
  }

  /** Withdraws it. A job that outlives its call is not asked about. */
  async close(): Promise<void> {
    this.closed.abort()
    await this.answer
  }

  private async put(host: string): Promise<boolean> {
    const { exec, closed } = this
    const withdraw = (): void => closed.abort()
    exec.signal.addEventListener('abort', withdraw)
    this.isOpen = true
    const asked = Date.now()
    const refusal = await this.tools.askForMore(exec, {
      effect: { kind: 'net', host: PACKAGE_REGISTRIES },
      cause: 'registries',
      reason: `It is waiting to download from ${host}.`,
      signal: closed.signal,
    })
    exec.signal.removeEventListener('abort', withdraw)
    this.isOpen = false
    this.waitedMs = Date.now() - asked
    if (!closed.signal.aborted) this.refusal = refusal
    return refusal === undefined
  }
}
