import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Context, FileVersion, SessionEvent } from '#sdk'
import { ConflictDialog } from './conflict-dialog.tsx'
import { t } from './messages.ts'
import { createReverter, describeError } from './reverter.ts'
import { TurnRow } from './turn-row.tsx'
import { VersionsRow } from './versions-row.tsx'

export const name = 'checkpoints'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { question, revert } = createReverter(ctx.kernel, ctx.workbench)

  function Row({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
    return <TurnRow sessionId={sessionId} turn={(event as SessionEvent<'checkpoint/turn'>).data.turn} revert={revert} />
  }

  function Versions({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
    const restore = ({ path, state: { blob } }: FileVersion): Promise<void> =>
      ctx.kernel.call('checkpoints.restoreVersion', { sessionId, path, blob }).then(
        () => void ctx.workbench.notify(t('versionRestored', { path })),
        (error: unknown) => void ctx.workbench.notify(describeError(error), 'error'),
      )
    return <VersionsRow {...(event as SessionEvent<'checkpoint/versions'>).data} restore={restore} />
  }

  function Conflicts(): ReactNode {
    const asked = useStore(question)
    return asked && <ConflictDialog {...asked} />
  }

  ctx.slots.add('chatRow', { id: 'checkpoints', type: 'checkpoint/turn', view: Row })
  ctx.slots.add('chatRow', { id: 'checkpoint-versions', type: 'checkpoint/versions', view: Versions })
  ctx.slots.add('overlay', { id: 'checkpoint-conflicts', view: Conflicts })
  ctx.actions.register({
    id: 'checkpoints.revert',
    run: async ({ onEnd, ...request }) => onEnd(await revert(request)),
  })
}
