import { codeOf, type Context, type Disposer, messageOf, type TaskOutcome } from '#sdk'
import { clip } from '#sdk/shared'
import type { Routine, Run, RunState } from './routine.ts'
import type { RoutineStore } from './store.ts'

const KEPT_CHARS = 4000
const NOTICE_CHARS = 240
const STATUS: Record<RunState, string> = {
  running: 'Running',
  waiting: 'Waiting: another Bridle process is using this bot’s conversation',
  done: 'Done',
  failed: 'Failed',
  stopped: 'Stopped before it was finished',
  interrupted: 'Interrupted when Bridle closed, and not run again',
}

type Result = Pick<Run, 'state' | 'text'>

export const lockOf = (id: string): string => `routine-${id}`

function resultOf({ reason, text, denied }: TaskOutcome): Result {
  const denials = denied === 1 ? 'One of its calls was denied.' : `${denied} of its calls were denied.`
  switch (reason.kind) {
    case 'completed':
      return denied ? { state: 'stopped', text: `${denials}\n\n${text}` } : { state: 'done', text }
    case 'error':
      return { state: 'failed', text: reason.error.message }
    case 'blocked':
      return { state: 'stopped', text: reason.reason ?? text }
    case 'max-tokens':
      return { state: 'stopped', text }
    case 'aborted':
      return { state: reason.reason.kind === 'disposed' ? 'interrupted' : 'stopped', text }
    case 'interrupted':
      return { state: 'interrupted', text }
  }
}

/**
 * Takes a routine's run to its end, under a lock that dies with the process. An open run whose lock is free was
 * left by a process that died, and is handed over again: the bot takes its id only once.
 */
export class Runner {
  private readonly locks = new Set<Disposer>()
  /** By routine id, for the runs that are with their bots. */
  private readonly withdrawals = new Map<string, AbortController>()

  constructor(
    private readonly ctx: Context,
    private readonly store: RoutineStore,
    private readonly claim: (id: string) => Promise<Run | undefined>,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      for (const withdrawal of this.withdrawals.values()) withdrawal.abort()
      for (const unlock of this.locks) unlock()
    })
  }

  /** Takes back the waiting runs of routines that this process or another has deleted. */
  withdrawDeleted(): void {
    for (const [id, withdrawal] of this.withdrawals) if (!this.store.find(id)) withdrawal.abort()
  }

  /** Resolves to false if the routine should be left alone for a while. */
  async attend(id: string): Promise<boolean> {
    let unlock: Disposer | undefined
    try {
      unlock = this.ctx.database.tryLock(lockOf(id))
      if (!unlock) return false
      this.locks.add(unlock)
      const run = await this.claim(id)
      return run ? await this.complete(this.store.get(id), run) : true
    } catch (error) {
      if (!this.signal.aborted) this.ctx.logger.error(error)
      return false
    } finally {
      if (unlock && this.locks.delete(unlock)) unlock()
    }
  }

  private async complete(routine: Routine, run: Run): Promise<boolean> {
    const result = await this.handOver(routine, run)
    if (!result) return false
    const { state, text } = result
    this.signal.throwIfAborted()
    this.store.updateRun({ ...run, state, text: clip(text, KEPT_CHARS) })
    if (state !== run.state && this.store.find(routine.id)) this.announce(routine, { state, text })
    // An interruption may be the kernel stopping, which is no moment to start the next run.
    return state !== 'waiting' && state !== 'interrupted'
  }

  /** Nothing if the bot never got to it. */
  private async handOver({ id, botId, name, prompt }: Routine, run: Run): Promise<Result | undefined> {
    const { bots, workspaces } = this.ctx
    const withdrawal = new AbortController()
    this.withdrawals.set(id, withdrawal)
    try {
      this.signal.throwIfAborted()
      const agent = await bots.agentOf(botId)
      if (run.state === 'waiting') {
        agent.session.hold()()
        this.store.updateRun({ ...run, state: 'running' })
      }
      await workspaces.open(agent.workspace.address)
      const task = { id: run.id, from: { kind: 'routine', name }, text: prompt } as const
      return resultOf(await bots.assign(agent, task, withdrawal.signal))
    } catch (error) {
      if (withdrawal.signal.aborted || codeOf(error) === 'AGENT_GONE') return undefined
      return codeOf(error) === 'SESSION_BUSY'
        ? { state: 'waiting', text: '' }
        : { state: 'failed', text: messageOf(error) }
    } finally {
      this.withdrawals.delete(id)
    }
  }

  private announce({ botId, name }: Routine, { state, text }: Result): void {
    const { bots } = this.ctx
    const bot = bots.find(botId)
    if (!bot) return
    const said = clip(text.trim(), NOTICE_CHARS)
    const body = `${STATUS[state]}\n${said}`.trim()
    const notice = { title: `${bot.name} · ${name}`, body, cwd: bot.cwd, sessionId: bot.sessionId }
    this.ctx.get('attention')?.notify(notice, state === 'done' ? said : undefined)
  }
}
