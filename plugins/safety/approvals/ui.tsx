import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { useFeed } from '#sdk/ui'
import { ApprovalCard } from './card.tsx'

export const name = 'approvals'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('chatDock', { id: 'approval', order: 30, view: NextApproval })
}

function NextApproval({ sessionId }: { sessionId: string }): ReactNode {
  const { value = [] } = useFeed('approvals.pending', {})
  const [next, ...behind] = value.filter(({ shownIn }) => shownIn.includes(sessionId))
  return next && <ApprovalCard key={next.id} approval={next} behind={behind.length} />
}
