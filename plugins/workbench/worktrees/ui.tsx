import { GitFork } from 'lucide-react'
import type { ComponentType } from 'react'
import type { Context } from '#sdk'
import { addOverlay } from '#sdk/ui'
import { CreateDialog, ListDialog, type WorktreeDialogProps } from './dialogs.tsx'
import { t } from './messages.ts'

export const name = 'worktrees'
export const inject = ['slots', 'actions', 'workbench']

export function apply({ slots, actions, workbench }: Context): void {
  const show = addOverlay(slots, name)
  function open(View: ComponentType<WorktreeDialogProps>): void {
    const { cwd } = workbench.state.getState()
    if (cwd) show((close) => <View cwd={cwd} onClose={close} />)
  }

  const create = { label: () => t('create'), run: () => open(CreateDialog) }
  slots.add('sessionListAction', { ...create, id: name, icon: GitFork })
  actions.register({ ...create, id: 'worktrees.create', menu: 'file' })
  actions.register({ id: 'worktrees.show', label: () => t('show'), run: () => open(ListDialog) })
}
