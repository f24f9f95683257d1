import { useRequest, useWindow } from '#sdk/ui'
import type { Scope } from './index.ts'

type Decision = 'keep' | 'undo' | 'redo'

/** Decides about whole files: those named, or all in the scope. Conflicts and failures are shown for it. */
export function useDecide(): (decision: Decision, scope: Scope, paths?: string[]) => void {
  const { actions } = useWindow()
  const request = useRequest()
  return (decision, { sessionId, turn }, paths) => {
    if (decision === 'keep') request('changes.keep', { sessionId, turn, paths })
    else actions.run('checkpoints.revert', { sessionId, turn, paths, direction: decision, onEnd() {} })
  }
}
