import { createStore, type StoreApi } from 'zustand'
import { codeOf, type Conflict, messageOf, type RevertRequest } from '#sdk'
import type { KernelClient, Workbench } from '#sdk/ui'
import { t } from './messages.ts'

export interface Question {
  direction: RevertRequest['direction']
  conflicts: Conflict[]
  /** How many other changes are reverted whatever the answer. */
  certain: number
  /** With the conflicts to overwrite, or with nothing to cancel. */
  answer(this: void, overwrite?: Conflict[]): void
}

export interface Reverter {
  /** The conflicts that wait for the user. */
  question: StoreApi<Question | undefined>
  /** Shows its own failures, and resolves to whether it went through. */
  revert(this: void, request: RevertRequest & { sessionId: string }): Promise<boolean>
}

export function describeError(error: unknown): string {
  const code = codeOf(error)
  return code === 'CHECKPOINT_PRUNED' || code === 'SESSION_BUSY' ? t(code) : messageOf(error)
}

export function createReverter(kernel: KernelClient, workbench: Workbench): Reverter {
  const question = createStore<Question | undefined>(() => undefined)

  async function ask(about: Omit<Question, 'answer'>): Promise<Conflict[] | undefined> {
    const overwrite = await new Promise<Conflict[] | undefined>((answer) =>
      question.setState({ ...about, answer }, true),
    )
    question.setState(undefined, true)
    return overwrite
  }

  async function attempt(request: RevertRequest & { sessionId: string }): Promise<boolean> {
    const { direction } = request
    const { conflicts: shown, reverted: certain } = await kernel.call('checkpoints.revert', {
      ...request,
      dryRun: true,
    })
    const overwrite = shown.length > 0 ? await ask({ direction, conflicts: shown, certain: certain.length }) : []
    if (!overwrite) return false
    const left = shown.filter((conflict) => !overwrite.includes(conflict))
    const keep = left.filter(({ cause }) => cause === 'unsure').map(({ path }) => path)
    const declined = left.filter(({ cause }) => cause !== 'unsure').map(({ path }) => path)
    const answered = { ...request, overwrite, keep, declined }
    const { reverted, conflicts, failures } = await kernel.call('checkpoints.revert', answered)
    const kept = new Set(left.map(({ path }) => path))
    const [problem, ...more] = [
      ...failures.map(({ isInUse, ...failure }) => t(isInUse ? 'inUse' : 'couldNot', failure)),
      ...conflicts.filter(({ path }) => !kept.has(path)).map(({ path }) => t('changedAgain', { path })),
    ]
    if (problem) throw new Error(more.length > 0 ? `${problem} ${t('andMore', { count: more.length })}` : problem)
    const changedPart = conflicts.some(({ cause, rescued }) => cause === 'between' || rescued)
    if (reverted.length === 0 && !changedPart) workbench.notify(t(left.length > 0 ? 'keptEverything' : 'nothingToDo'))
    return true
  }

  return {
    question,
    revert: (request) =>
      attempt(request).catch((error: unknown) => {
        workbench.notify(describeError(error), 'error')
        return false
      }),
  }
}
