import { type Context, messageOf, type Store } from '#sdk'
import { isWithin, withoutCredentials } from '#sdk/node'
import { createBatch, createNotifier } from '#sdk/shared'

/** What the user has a new worktree start with. It is kept in Bridle's home, never in the repository. */
export interface Recipe {
  /** Ignored files and folders, from the repository's top. */
  carry: string[]
  command: string
}

interface Plan extends Recipe {
  /** The address of the folder that the files come from. */
  source: string
  /** The new worktree's top, on its machine. */
  top: string
}

export interface SetupState {
  phase: 'copying' | 'running' | 'done' | 'failed' | 'stopped'
  command: string
  /** The path that is being copied. */
  copying?: string
  /** Paths that the worktree has already, or that are gone. */
  skipped: string[]
  output: string
  error?: string
}

interface Run {
  state: SetupState
  stop: AbortController
  ended?: Promise<void>
}

/** A little more than the window shows, so that it says that there was more. */
const MAX_OUTPUT_CHARS = 101_000
const OUTPUT_MS = 200

/** The set-ups of new worktrees, by the folder that is opened. */
export class Setups {
  readonly changes = createNotifier()
  private readonly runs = new Map<string, Run>()
  private readonly printed = createBatch<void>(OUTPUT_MS, () => this.changes.notify())
  /** Those that have not succeeded, so that one which a restart cut off is not taken for done. */
  private readonly unfinished: Store<Plan>

  constructor(private readonly ctx: Context) {
    this.unfinished = ctx.storage.open('worktree-setups')
    ctx.effect(() => () => Promise.all([...this.runs.keys()].map((cwd) => this.stop(cwd))))
  }

  stateOf(cwd: string): SetupState | null {
    const state = this.runs.get(cwd)?.state
    if (state) return { ...state, output: withoutCredentials(state.output) }
    const plan = this.unfinished.get(cwd)
    return plan ? { phase: 'stopped', command: plan.command, skipped: [], output: '' } : null
  }

  commandsIn(folder: string): string[] {
    return [...this.runs].flatMap(([cwd, { state }]) =>
      state.phase === 'running' && isWithin(folder, cwd) ? state.command : [],
    )
  }

  start(cwd: string, plan: Plan): void {
    this.runs.delete(cwd)
    this.unfinished.delete(cwd)
    if (!plan.command && plan.carry.length === 0) return
    const run: Run = {
      state: { phase: 'copying', command: plan.command, skipped: [], output: '' },
      stop: new AbortController(),
    }
    this.runs.set(cwd, run)
    this.unfinished.set(cwd, plan)
    run.ended = this.follow(cwd, plan, run).catch((error: unknown) =>
      this.update(run, run.stop.signal.aborted ? { phase: 'stopped' } : { phase: 'failed', error: messageOf(error) }),
    )
    this.changes.notify()
  }

  retry(cwd: string): void {
    const plan = this.unfinished.get(cwd)
    const phase = this.stateOf(cwd)?.phase
    if (plan && (phase === 'failed' || phase === 'stopped')) this.start(cwd, plan)
  }

  async stop(cwd: string): Promise<void> {
    const run = this.runs.get(cwd)
    run?.stop.abort()
    await run?.ended
  }

  /** Stops and forgets those in a folder. */
  async forget(folder: string): Promise<void> {
    const all = [...this.runs.keys(), ...this.unfinished.keys()]
    for (const cwd of all.filter((each) => isWithin(folder, each))) {
      await this.stop(cwd)
      this.runs.delete(cwd)
      this.unfinished.delete(cwd)
    }
    this.changes.notify()
  }

  private update({ state }: Run, changes: Partial<SetupState>): void {
    Object.assign(state, changes)
    this.changes.notify()
  }

  private async follow(cwd: string, plan: Plan, run: Run): Promise<void> {
    const { workspaces } = this.ctx
    const { state } = run
    const { signal } = run.stop
    if (plan.carry.length > 0) {
      const { carry } = await import('./carry.ts')
      const tell = (path: string, outcome: 'copying' | 'skipped'): void =>
        this.update(run, outcome === 'copying' ? { copying: path } : { skipped: [...state.skipped, path] })
      await carry(workspaces.of(plan.source), plan.top, plan.carry, tell, signal)
      this.unfinished.set(cwd, { ...plan, carry: [] })
    }
    if (plan.command) {
      this.update(run, { phase: 'running' })
      const { shell, root } = workspaces.of(cwd)
      const started = await shell.start(plan.command, { cwd: root, signal })
      const print = async (stream: AsyncIterable<string>): Promise<void> => {
        for await (const piece of stream) {
          state.output = (state.output + piece).slice(-MAX_OUTPUT_CHARS)
          this.printed.push()
        }
      }
      const [{ code, signal: killer }] = await Promise.all([
        started.exited,
        print(started.stdout),
        print(started.stderr),
      ])
      signal.throwIfAborted()
      if (code !== 0)
        return this.update(run, { phase: 'failed', error: `The command ended with code ${code ?? killer}.` })
    }
    this.unfinished.delete(cwd)
    this.update(run, { phase: 'done' })
  }
}
