import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { Notice } from '#sdk/ui'
import { t } from './messages.ts'
import { ROOM_BUDGET } from './plan.ts'
import { RoomList } from './room-list.tsx'
import { RoomView } from './room-view.tsx'

export const name = 'rooms'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('botsSidebar', { id: 'rooms', view: RoomList })
  ctx.slots.add('sessionView', { id: 'room', view: RoomView })
  ctx.slots.add('turnEnding', { id: ROOM_BUDGET, view: AtSharedBudget })
}

function AtSharedBudget(): ReactNode {
  return <Notice tone="warning">{t('budgetInSeat')}</Notice>
}
