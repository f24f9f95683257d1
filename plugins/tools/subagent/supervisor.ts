import { type Agent, createPluginMessage } from '#sdk'
import type { Delegation } from './contract.ts'
import type { Family } from './family.ts'
import { failureOf, reportIdOf } from './projections.ts'

const MAX_REPORT_CHARS = 50_000

export interface Outcome {
  done: boolean
  text: string
}

/** Sees each subagent through to the one result that its parent gets. */
export class Supervisor {
  constructor(private readonly family: Family) {}

  /** For good. The mark also covers one that is paused, or has yet to start its turn. */
  stop(child: Agent): void {
    if (this.family.isOver(child)) return
    child.session.append('subagent/stopped', {})
    child.cancel({ kind: 'parent' })
    if (child.status === 'idle') this.settle(child)
  }

  /** Lets the children that were cut off or paused go on from their logs. */
  async revive(parent: Agent, signal: AbortSignal): Promise<void> {
    for (const delegation of this.family.outstanding(parent)) {
      const child = await this.family.open(delegation)
      if (child && !this.family.isOver(child) && !signal.aborted) child.resume()
    }
  }

  /** Waits for a child, as the result of its call. */
  async collect(parent: Agent, delegation: Delegation, signal: AbortSignal): Promise<Outcome> {
    const child = await this.family.open(delegation)
    if (child) await until(() => this.family.isOver(child), child, signal)
    if (child && !this.family.isOver(child)) {
      if ((signal.reason as { cause?: { kind?: string } }).cause?.kind === 'disposed')
        return { done: false, text: 'Bridle was closed. The result of this subagent will come as a message.' }
      this.stop(child)
      await child.whenIdle()
    }
    parent.session.append('subagent/collected', { callId: delegation.callId })
    return this.outcomeOf(child)
  }

  /** A child has come to rest: its result goes to the parent, unless a call waits for it. */
  settle(child: Agent): void {
    const parent = this.family.parentOf(child)
    const delegation = parent && this.family.outstanding(parent).find(({ sessionId }) => sessionId === child.id)
    if (delegation && !delegation.awaited && this.family.isOver(child)) this.report(parent, delegation, child)
  }

  /** Sends the results that came while nothing could send them. */
  async catchUp(parent: Agent): Promise<void> {
    const children = new Map<string, Agent | undefined>()
    for (const delegation of this.family.outstanding(parent))
      children.set(delegation.callId, await this.family.open(delegation))
    for (const delegation of this.family.outstanding(parent)) {
      const child = children.get(delegation.callId)
      if (!child || this.family.isOver(child)) this.report(parent, delegation, child)
    }
  }

  /** It wakes nobody, so a parent that was cancelled stays so. */
  private report(parent: Agent, delegation: Delegation, child?: Agent): void {
    const heading = `The result of subagent ${JSON.stringify(delegation.description)}. It is not from the user.`
    parent.inject(
      createPluginMessage('subagent', `${heading}\n\n${this.outcomeOf(child).text}`, reportIdOf(delegation)),
    )
  }

  private outcomeOf(child?: Agent): Outcome {
    if (!child) return { done: false, text: 'Its session is deleted or damaged. It may have changed files.' }
    const assignment = this.family.assignmentOf(child)!
    const { lastWords } = assignment
    const cut = lastWords.length > MAX_REPORT_CHARS ? '\n[The rest was cut.]' : ''
    const words = lastWords.slice(0, MAX_REPORT_CHARS).toWellFormed() + cut
    if (this.family.stateOf(child) === 'done') return { done: true, text: words || 'It finished without a word.' }
    const failure = failureOf(assignment)
    const what = failure ? `The subagent failed: ${failure}` : 'The subagent was stopped before it finished.'
    return { done: false, text: `${what}\nIt may have changed files.${words && ` Its last words:\n${words}`}` }
  }
}

/** Resolves once `condition` holds or the signal aborts. It is asked again whenever the agent changes. */
export function until(condition: () => boolean, { ctx }: Agent, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const look = (): void => {
      if (!signal.aborted && !condition()) return
      signal.removeEventListener('abort', look)
      for (const dispose of listeners) dispose()
      resolve()
    }
    const listeners = [ctx.on('session/changed', look), ctx.on('agent/status', look)]
    signal.addEventListener('abort', look)
    look()
  })
}
