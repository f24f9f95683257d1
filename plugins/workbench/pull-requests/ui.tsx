import { GitPullRequestArrow } from 'lucide-react'
import type { Context } from '#sdk'
import { addOverlay } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'pull-requests'
export const inject = ['slots', 'actions', 'kernel', 'workbench', 'gitView']

export function apply({ slots, actions, kernel, workbench, gitView }: Context): void {
  const show = addOverlay(slots, name)

  async function begin(cwd: string): Promise<void> {
    let proposal = await kernel.call('pullRequests.propose', { cwd })
    const { branch, base, parent } = proposal
    // From the base itself, a push would put the commits there with no request at all.
    if (proposal.unpushed && (branch !== base || parent) && actions.has('git.publish')) {
      const choices = [{ value: 'push', label: t('push') }]
      if (!(await gitView.ask({ title: t('pushTitle', { branch }), description: t('pushHint'), choices }))) return
      if (!(await new Promise<boolean>((onEnd) => actions.run('git.publish', { onEnd })))) return
      proposal = await kernel.call('pullRequests.propose', { cwd })
    }
    const { RequestDialog } = await import('./request-dialog.tsx')
    show((close) => <RequestDialog cwd={cwd} proposal={proposal} onClose={close} />)
  }

  function run(): void {
    const { cwd } = workbench.state.getState()
    if (cwd) void gitView.perform(cwd, () => begin(cwd))
  }

  slots.add('gitMenu', { id: 'pullRequests.new', order: 20, icon: GitPullRequestArrow, label: () => t('create') })
  actions.register({ id: 'pullRequests.new', label: () => t('command'), run })
}
