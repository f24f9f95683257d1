import { MessagesSquare } from 'lucide-react'
import type { Context } from '#sdk'
import { t } from './messages.ts'
import { SessionList } from './session-list.tsx'

export const name = 'sessions'
export const inject = ['slots']

export function apply(ctx: Context): void {
  const entry = { id: 'sessions', order: -100, label: () => t('sessions') }
  ctx.slots.add('activityBar', { ...entry, icon: MessagesSquare })
  ctx.slots.add('sidebar', { ...entry, view: SessionList })
}
