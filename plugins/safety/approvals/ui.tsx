import { ShieldQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { StatusItem, useFeed, useWindow, useWorkbench, approvalWords as t } from '#sdk/ui'
import css from './card.module.css'
import { ApprovalCard } from './card.tsx'

export const name = 'approvals'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('chatDock', { id: 'approval', order: 30, view: NextApproval })
  ctx.slots.add('statusBar', { id: 'approvals', side: 'right', view: WaitingElsewhere })
}

function NextApproval({ sessionId }: { sessionId: string }): ReactNode {
  const { value = [] } = useFeed('approvals.pending', {})
  const [next, ...behind] = value.filter(({ shownIn }) => shownIn.includes(sessionId))
  return next && <ApprovalCard key={next.id} approval={next} behind={behind.length} />
}

function WaitingElsewhere(): ReactNode {
  const { actions } = useWindow()
  const inFront = useWorkbench((state) => state.sessionId)
  const { value = [] } = useFeed('approvals.pending', {})
  const elsewhere = value.filter(({ shownIn }) => !shownIn.some((id) => id === inFront))
  const [oldest] = elsewhere

  return (
    oldest && (
      <StatusItem onClick={() => actions.run('chat.open', { cwd: oldest.root, sessionId: oldest.shownIn.at(-1) })}>
        <ShieldQuestion className={css.waiting} />
        <span className={css.waiting}>{t('waiting', { count: elsewhere.length })}</span>
      </StatusItem>
    )
  )
}
