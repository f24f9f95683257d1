import { GitBranchPlus } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import { createStore } from 'zustand'
import type { Context } from '#sdk'
import { addOverlay, type GitViewProps } from '#sdk/ui'
import type { Branch } from './branches.ts'
import { CreateDialog } from './create-dialog.tsx'
import { t } from './messages.ts'

export const name = 'git-branches'
export const inject = ['slots', 'actions', 'workbench', 'gitView']

const BranchList = lazy(async () => ({ default: (await import('./branch-list.tsx')).BranchList }))

export function apply({ slots, actions, workbench, gitView }: Context): void {
  const show = addOverlay(slots, name)
  const wantsFocus = createStore(() => false)

  function create(from?: Branch): void {
    const { cwd } = workbench.state.getState()
    if (cwd) show((close) => <CreateDialog cwd={cwd} from={from} onClose={close} />)
  }

  function find(): void {
    gitView.show(name)
    wantsFocus.setState(true)
  }

  const view = (props: GitViewProps): ReactNode => (
    <BranchList {...props} gitView={gitView} wantsFocus={wantsFocus} onCreate={create} />
  )
  slots.add('gitPage', { id: name, order: 10, label: () => t('branches'), view })
  slots.add('gitMenu', { id: 'branches.new', order: 10, icon: GitBranchPlus, label: () => t('create') })
  actions.register({ id: 'branches.new', label: () => t('createCommand'), run: () => create() })
  actions.register({ id: 'branches.show', label: () => t('show'), run: find })
}
