import { setImmediate } from 'node:timers/promises'
import { z } from 'zod'
import { type Context, type Guest, messageOf, type ResultBlock, type ToolExecution } from '#sdk'
import { ProgramCalls } from './calls.ts'
import type { Config } from './config.ts'
import guestSource from './guest.js?raw'
import { bounded, Images, listChanges, listLateCalls, listNotices, MAX_OUTPUT_CHARS } from './report.ts'
import { compile, locate } from './source.ts'

const TICK_MS = 100
/** The isolate's own watch on a spin is for a program that spins while one of its calls is pending. */
const SPIN_MARGIN_MS = 1000

const Ending = z.object({ returned: z.string(), thrown: z.string(), stack: z.string() }).partial()
const Call = z.tuple([z.string().max(200), z.string()])

type Services = Pick<Context, 'tools' | 'isolates'>

export function runProgram(
  services: Services,
  code: string,
  exec: ToolExecution<unknown>,
  limits: Config,
): Promise<ResultBlock[]> {
  exec.signal.throwIfAborted()
  return new ProgramRun(services, code, exec, limits).finish()
}

/** One program, in an isolate of its own. */
class ProgramRun {
  private readonly guest: Guest
  private readonly calls: ProgramCalls
  private readonly images = new Images()
  private printed = ''
  private pendingCalls = 0
  private ownMs = 0
  /** How many calls had finished when the program returned. */
  private finishedAtReturn = Infinity

  constructor(
    private readonly services: Services,
    private readonly code: string,
    private readonly exec: ToolExecution<unknown>,
    private readonly limits: Config,
  ) {
    this.calls = new ProgramCalls(services.tools, exec, () => this.caughtUp())
    this.guest = services.isolates.start({
      scripts: [{ name: 'code-mode.js', source: guestSource }, compile(code)],
      methods: {
        call: (...args: unknown[]) => this.call(...Call.parse(args)),
        print: (text: unknown) => this.print(String(text)),
        returned: () => (this.finishedAtReturn = this.calls.finished.length),
      },
      memoryMb: limits.memoryMb,
      spinMs: limits.maxSeconds * 1000 + SPIN_MARGIN_MS,
    })
  }

  async finish(): Promise<ResultBlock[]> {
    const { returned, thrown, stack = '' } = await this.run()
    const { finished } = this.calls
    const ending =
      thrown === undefined
        ? [bounded(returned ?? ''), ...listLateCalls(finished.slice(this.finishedAtReturn))]
        : [bounded(thrown), ...locate(this.code, stack), ...listChanges(finished)]
    const text = [bounded(this.printed).trimEnd(), ...ending, ...listNotices(finished)].filter(Boolean).join('\n')
    if (thrown !== undefined) throw new Error(text)
    return this.images.attachTo(text || '[The program printed and returned nothing.]')
  }

  private async run(): Promise<z.infer<typeof Ending>> {
    const { guest, exec } = this
    const cancel = (): void => this.stop('It was cancelled.')
    let clock: NodeJS.Timeout | undefined
    exec.signal.addEventListener('abort', cancel)
    try {
      // The isolate's start is not the program's time.
      await guest.call('pause')
      clock = setInterval(() => this.tick(), TICK_MS)
      const names = this.services.tools.programSchemas(exec.agent).map(({ name }) => name)
      return Ending.parse(await guest.call('run', names, MAX_OUTPUT_CHARS))
    } catch (error) {
      return { thrown: `The program was stopped. ${messageOf(error)}` }
    } finally {
      clearInterval(clock)
      exec.signal.removeEventListener('abort', cancel)
      this.stop('It has ended.')
      await this.calls.end()
    }
  }

  private stop(reason: string): void {
    void this.calls.end()
    this.guest.stop(reason)
  }

  /** Ticks are counted, not time, so that a machine waking from sleep stops nothing. A call has limits of its own. */
  private tick(): void {
    const { maxSeconds } = this.limits
    if (this.pendingCalls === 0) this.ownMs += TICK_MS
    if (this.ownMs > maxSeconds * 1000) this.stop(`It ran for more than ${maxSeconds} s, apart from its tool calls.`)
  }

  private print(text: string): void {
    const kept = text.slice(0, MAX_OUTPUT_CHARS + 1 - this.printed.length)
    this.printed += kept
    this.exec.progress(kept)
  }

  private async call(name: string, args: string): Promise<object | undefined> {
    const { maxCalls } = this.limits
    if (this.calls.made >= maxCalls) return void this.stop(`It made more than ${maxCalls} tool calls.`)
    this.pendingCalls++
    const result = await this.calls.make(name, args).finally(() => this.pendingCalls--)
    if (!result) return undefined
    const text = this.images.asText(result.content)
    if (result.isError) return { failure: { message: text, denied: result.meta?.denied === true } }
    const showsImage = result.content.some(({ type }) => type === 'image')
    return { value: result.value === undefined || showsImage ? text : result.value }
  }

  private async caughtUp(): Promise<void> {
    // First the results that are on their way have to leave, and last the program's ending has to be acted on.
    await setImmediate()
    await this.guest.call('pause').catch(() => {})
    await setImmediate()
  }
}
