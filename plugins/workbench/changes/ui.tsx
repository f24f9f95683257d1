import { FileDiff } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore } from 'zustand'
import type { Context } from '#sdk'
import { t } from './messages.ts'
import { REVIEW_VIEW, ReviewView } from './review-view.tsx'
import { ChangesSidebar } from './sidebar.tsx'

export const name = 'changes'
export const inject = ['slots', 'actions', 'workbench']

export function apply({ slots, actions, workbench }: Context): void {
  const grouping = createStore(() => ({ byTurn: false }))

  function show(): void {
    workbench.show('sidebar', name)
    requestAnimationFrame(() => document.querySelector<HTMLElement>('aside [role=radio][aria-checked=true]')?.focus())
  }

  const entry = { id: name, order: -30, label: () => t('changes') }
  slots.add('activityBar', { ...entry, icon: FileDiff })
  slots.add('sidebar', { ...entry, view: (): ReactNode => <ChangesSidebar grouping={grouping} /> })
  slots.add('mainView', { id: REVIEW_VIEW, icon: FileDiff, label: entry.label, view: ReviewView, document: true })
  actions.register({ id: 'changes.show', label: () => t('show'), shortcut: 'Mod+Shift+D', menu: 'view', run: show })
}
