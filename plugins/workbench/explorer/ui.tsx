import { Files } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { createUiState, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import { TreeView } from './tree-view.tsx'
import { Tree } from './tree.ts'

export const name = 'explorer'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { slots, actions, kernel, workbench } = ctx
  const memory = createUiState(kernel, workbench.report)
  const trees = new Map<string, Tree>()

  function treeOf(cwd: string): Tree {
    const tree = trees.get(cwd) ?? new Tree(cwd, kernel, memory, actions)
    if (!trees.has(cwd)) tree.restore().catch(workbench.report)
    trees.set(cwd, tree)
    return tree
  }

  function Explorer(): ReactNode {
    const cwd = useWorkbench((state) => state.cwd)
    return cwd && <TreeView key={cwd} tree={treeOf(cwd)} />
  }

  function show(path?: string): void {
    const { cwd } = workbench.state.getState()
    if (cwd && path) treeOf(cwd).reveal(path)
    workbench.show('sidebar', name)
    requestAnimationFrame(() => document.querySelector<HTMLElement>('aside [role=tree]')?.focus())
  }

  const entry = { id: name, order: -50, label: () => t('explorer') }
  slots.add('activityBar', { ...entry, icon: Files })
  slots.add('sidebar', { ...entry, view: Explorer })
  actions.register({
    id: 'explorer.show',
    label: () => t('show'),
    shortcut: 'Mod+Shift+E',
    menu: 'view',
    run: () => show(),
  })
  actions.register({ id: 'file.reveal', run: ({ path }) => show(path) })
}
