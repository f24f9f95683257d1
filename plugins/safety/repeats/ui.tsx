import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { defineMessages, Notice, ResumeButton, type TurnEndingProps } from '#sdk/ui'

export const name = 'repeats'
export const inject = ['slots']

const t = defineMessages({
  title: 'Stopped going in circles',
  detail: 'The same {{name}} call failed {{count}} times. Tell the agent what to try instead.',
  same: 'The same {{name}} call was repeated {{count}} times. Tell the agent what to do next, or let it go on.',
  paused: 'Paused: the agent is going in circles',
})

export function apply(ctx: Context): void {
  ctx.slots.add('turnEnding', { id: 'REPEATED_FAILURE', view: Stuck })
  ctx.slots.add('turnEnding', { id: 'REPEATED_STEP', view: Stuck })
}

function Stuck({ sessionId, reason, resumable }: TurnEndingProps): ReactNode {
  const circling = reason.code === 'REPEATED_STEP'
  const resume = resumable && <ResumeButton sessionId={sessionId} />
  return (
    <Notice tone="warning" title={t(circling ? 'paused' : 'title')} action={resume}>
      {t(circling ? 'same' : 'detail', reason.detail as { name: string; count: number })}
    </Notice>
  )
}
