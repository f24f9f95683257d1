import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { createUiState, Notice } from '#sdk/ui'
import { Drafts } from './drafts.ts'
import { t } from './messages.ts'
import { ROOM_BUDGET } from './plan.ts'
import { RoomList } from './room-list.tsx'
import { RoomView } from './room-view.tsx'

export const name = 'rooms'
export const inject = ['slots', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { kernel, workbench } = ctx
  const drafts = new Drafts(createUiState(kernel, workbench.report))
  ctx.effect(() => kernel.watch('rooms.list', {}, (rooms) => drafts.keepOnly(rooms.map(({ id }) => id))))

  ctx.slots.add('botsSidebar', { id: 'rooms', view: RoomList })
  ctx.slots.add('sessionView', { id: 'room', view: (props) => <RoomView {...props} drafts={drafts} /> })
  ctx.slots.add('turnEnding', { id: ROOM_BUDGET, view: AtSharedBudget })
}

function AtSharedBudget(): ReactNode {
  return <Notice tone="warning">{t('budgetInSeat')}</Notice>
}
