import { lazy, type ReactNode } from 'react'
import type { Context } from '#sdk'
import type { GitViewProps } from '#sdk/ui'
import { t } from './messages.ts'
import { SetAsideNotice } from './set-aside-notice.tsx'

export const name = 'git-stash'
export const inject = ['slots', 'actions', 'gitView']

const StashList = lazy(async () => ({ default: (await import('./stash-list.tsx')).StashList }))

export function apply({ slots, actions, gitView }: Context): void {
  const view = (props: GitViewProps): ReactNode => <StashList {...props} gitView={gitView} />
  slots.add('gitPage', { id: name, order: 30, label: () => t('stashes'), view })
  slots.add('gitNotice', {
    id: name,
    order: 10,
    view: (props) => <SetAsideNotice {...props} onShow={() => gitView.show(name)} />,
  })
  actions.register({ id: 'stash.show', label: () => t('show'), run: () => gitView.show(name) })
}
