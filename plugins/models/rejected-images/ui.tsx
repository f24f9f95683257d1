import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Notice, translate } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'rejected-images'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'rejected-images', type: 'model/images-rejected', view: Rejected })
}

function Rejected({ event }: { event: SessionEvent }): ReactNode {
  const { names, failure } = (event as SessionEvent<'model/images-rejected'>).data
  return (
    <Notice tone="warning" title={t('rejected', { names: names.join(', ') })}>
      {translate(failure.message)}
    </Notice>
  )
}
