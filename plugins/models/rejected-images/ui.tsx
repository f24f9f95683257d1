import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { defineMessages, Notice } from '#sdk/ui'

export const name = 'rejected-images'
export const inject = ['slots']

const t = defineMessages({
  en: { rejected: 'The provider rejected {{names}}, so the model answered without seeing it' },
  zh: { rejected: '服务商拒绝了 {{names}}，模型回答时并未看到它' },
})

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'rejected-images', type: 'model/images-rejected', view: Rejected })
}

function Rejected({ event }: { event: SessionEvent }): ReactNode {
  const { names, failure } = (event as SessionEvent<'model/images-rejected'>).data
  return (
    <Notice tone="warning" title={t('rejected', { names: names.join(', ') })}>
      {failure.message}
    </Notice>
  )
}
