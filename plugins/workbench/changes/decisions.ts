import { useReport, useWindow } from '#sdk/ui'
import type { Scope } from './index.ts'

type Decision = 'keep' | 'undo' | 'redo'

/** Decides about whole files: those named, or all in the scope. Conflicts and failures are shown for it. */
export function useDecide(): (decision: Decision, scope: Scope, paths?: string[]) => void {
  const { kernel, actions } = useWindow()
  const report = useReport()
  return (decision, { sessionId, turn }, paths) => {
    if (decision === 'keep') kernel.call('changes.keep', { sessionId, turn, paths }).catch(report)
    else actions.run('checkpoints.revert', { sessionId, turn, paths, direction: decision, onEnd() {} })
  }
}
