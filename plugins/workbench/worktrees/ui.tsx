import { GitFork, GitMerge } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { addOverlay, Button, type GitViewProps, useCall } from '#sdk/ui'
import type { MergePlan } from './merge-back.ts'
import { t } from './messages.ts'
import { SetupBanner } from './setup-banner.tsx'
import { CreateDialog } from './create-dialog.tsx'
import { ListDialog } from './dialogs.tsx'

export const name = 'worktrees'
export const inject = ['slots', 'actions', 'kernel', 'workbench', 'gitView']

export function apply({ slots, actions, kernel, workbench, gitView }: Context): void {
  const show = addOverlay(slots, name)

  const inFolder = (act: (cwd: string) => unknown) => (): unknown => {
    const { cwd } = workbench.state.getState()
    return cwd && act(cwd)
  }

  async function merge({ path, main, folder, branch, into }: MergePlan, message: string | undefined): Promise<boolean> {
    if (!(await gitView.mayChangeFiles(path, main)) || (message && !(await gitView.confirm(path, 'stage'))))
      return false
    const outcome = await gitView.withStash((stash) => kernel.call('worktrees.merge', { path, into, message, stash }))
    if (!outcome) return false
    await workbench.openWorkspace(folder)
    gitView.show('changes')
    return gitView.perform(folder, async () => gitView.reportOf(outcome, t('merged', { branch, into })))
  }

  async function offerMerge(path: string): Promise<void> {
    const [plan, { MergeDialog }] = await Promise.all([
      kernel.call('worktrees.planMerge', { path }),
      import('./merge-dialog.tsx'),
    ])
    show((close) => <MergeDialog plan={plan} onMerge={(message) => merge(plan, message)} onClose={close} />)
  }

  function MergeButton({ cwd }: GitViewProps): ReactNode {
    const [main] = useCall('worktrees.list', { cwd }).value ?? []
    if (!main || main.current) return null
    return (
      <Button size="sm" icon={GitMerge} onClick={() => void gitView.perform(cwd, () => offerMerge(cwd))}>
        {t('mergeBack')}
      </Button>
    )
  }

  const create = {
    label: () => t('create'),
    run: inFolder((cwd) => show((close) => <CreateDialog cwd={cwd} onClose={close} />)),
  }
  const list = inFolder((cwd) => show((close) => <ListDialog cwd={cwd} onMerge={offerMerge} onClose={close} />))
  slots.add('sessionListAction', { ...create, id: name, icon: GitFork })
  slots.add('banner', { id: name, view: SetupBanner })
  slots.add('gitToolbar', { id: name, order: 10, view: MergeButton })
  slots.add('gitMenu', { id: 'worktrees.show', order: 30, icon: GitFork, label: () => t('show') })
  actions.register({ ...create, id: 'worktrees.create', menu: 'file' })
  actions.register({ id: 'worktrees.show', label: () => t('show'), run: list })
  actions.register({ id: 'worktrees.mergeBack', label: () => t('mergeBack'), run: inFolder(offerMerge) })
}
