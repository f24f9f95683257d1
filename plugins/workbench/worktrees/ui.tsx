import { GitFork } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context } from '#sdk'
import { CreateDialog, ListDialog, type WorktreeDialogProps } from './dialogs.tsx'
import { t } from './messages.ts'

export const name = 'worktrees'
export const inject = ['slots', 'actions', 'workbench']

type View = ComponentType<WorktreeDialogProps>

export function apply({ slots, actions, workbench }: Context): void {
  const opened = createStore<{ view?: View; cwd?: string }>(() => ({}))
  const open = (view: View): void => opened.setState({ view, cwd: workbench.state.getState().cwd })

  function Overlay(): ReactNode {
    const { view: Shown, cwd } = useStore(opened)
    return Shown && cwd && <Shown cwd={cwd} onClose={() => opened.setState({}, true)} />
  }

  const create = { label: () => t('create'), run: () => open(CreateDialog) }
  slots.add('overlay', { id: name, view: Overlay })
  slots.add('sessionListAction', { ...create, id: name, icon: GitFork })
  actions.register({ ...create, id: 'worktrees.create', menu: 'file' })
  actions.register({ id: 'worktrees.show', label: () => t('show'), run: () => open(ListDialog) })
}
