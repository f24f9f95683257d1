import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Notice } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'hooks'
export const inject = ['slots']

export function apply({ slots }: Context): void {
  slots.add('chatRow', { id: name, type: 'hook/answered', view: HookRow })
}

function HookRow({ event }: { event: SessionEvent }): ReactNode {
  if (event.type !== 'hook/answered') return null
  const { hook, outcome, text } = event.data
  return (
    <Notice tone={outcome === 'failed' ? 'warning' : 'info'} title={t(outcome, { hook })}>
      {text}
    </Notice>
  )
}
