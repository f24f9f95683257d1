import { GitCommitHorizontal } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import type { Context } from '#sdk'
import { clip } from '#sdk/shared'
import { type MainViewProps, Spinner } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'git-history'
export const inject = ['slots', 'actions', 'workbench', 'gitView']

const COMMIT_VIEW = 'git-commit'
const MAX_TITLE_CHARS = 30
const CommitList = lazy(async () => ({ default: (await import('./commit-list.tsx')).CommitList }))
const CommitView = lazy(async () => ({ default: (await import('./commit-view.tsx')).CommitView }))

export function apply({ slots, actions, workbench, gitView }: Context): void {
  const view = (props: MainViewProps): ReactNode => (
    <Suspense fallback={<Spinner />}>
      <CommitView {...props} />
    </Suspense>
  )
  slots.add('gitPage', { id: name, order: 20, label: () => t('commits'), view: CommitList })
  slots.add('mainView', { id: COMMIT_VIEW, icon: GitCommitHorizontal, label: () => t('commit'), view, document: true })
  actions.register({ id: 'history.show', label: () => t('show'), run: () => gitView.show(name) })
  actions.register({
    id: 'git.openCommit',
    run: ({ hash, title, stash = false }) =>
      workbench.open({
        id: `${COMMIT_VIEW}:${hash}`,
        view: COMMIT_VIEW,
        params: { hash, stash },
        title: clip(title, MAX_TITLE_CHARS) || hash.slice(0, 7),
        hint: title,
        preview: true,
      }),
  })
}
