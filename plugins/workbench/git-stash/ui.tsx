import { lazy, type ReactNode } from 'react'
import type { Context } from '#sdk'
import type { GitViewProps } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'git-stash'
export const inject = ['slots', 'actions', 'gitView']

const StashList = lazy(async () => ({ default: (await import('./stash-list.tsx')).StashList }))

export function apply({ slots, actions, gitView }: Context): void {
  const view = (props: GitViewProps): ReactNode => <StashList {...props} gitView={gitView} />
  slots.add('gitPage', { id: name, order: 30, label: () => t('stashes'), view })
  actions.register({ id: 'stash.show', label: () => t('show'), run: () => gitView.show(name) })
}
