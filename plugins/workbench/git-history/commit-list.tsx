import { History } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import {
  Badge,
  Button,
  EmptyState,
  formatTime,
  GitRow,
  type GitViewProps,
  LoadState,
  Notice,
  SidebarBody,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import type { Commit, HistoryPage } from './commits.ts'
import css from './history.module.css'
import { t } from './messages.ts'

export function CommitList({ cwd, status: { commit, branch, upstream } }: GitViewProps): ReactNode {
  // A push or a new branch moves the names that the commits bear.
  const key = JSON.stringify([commit, branch, upstream])
  return (
    <SidebarBody>
      {commit ? (
        <Pages key={key} cwd={cwd} from={commit} />
      ) : (
        <EmptyState icon={History} title={t('none')} description={t('noneHint')} />
      )}
    </SidebarBody>
  )
}

function Pages({ cwd, from }: { cwd: string; from: string }): ReactNode {
  const { actions, kernel } = useWindow()
  const { value: first, error } = useCall('history.page', { cwd, from, skip: 0 })
  const [later, setLater] = useState<HistoryPage[]>([])
  const pages = first ? [first, ...later] : []
  const commits = pages.flatMap((page) => page.commits)
  const older = useAsyncAction(async () =>
    setLater([...later, await kernel.call('history.page', { cwd, from, skip: commits.length })]),
  )
  if (!first) return <LoadState error={error} />

  function row(_: number, commit: Commit | 'older'): ReactNode {
    if (commit === 'older')
      return (
        <div className={css.older}>
          {older.error && <Notice tone="error">{older.error}</Notice>}
          <Button size="sm" pending={older.pending} onClick={() => void older.run()}>
            {t('older')}
          </Button>
        </div>
      )
    const { hash, subject, author, time, refs } = commit
    const detail = (
      <span className={css.detail} title={[...refs, author, formatTime(time)].join(' · ')}>
        {refs.map((ref) => (
          <Badge key={ref} tone="info">
            {ref}
          </Badge>
        ))}
        {author} · {formatTime(time)}
      </span>
    )
    return (
      <GitRow title={subject} detail={detail} onOpen={() => actions.run('git.openCommit', { hash, title: subject })} />
    )
  }

  return (
    <Virtuoso tabIndex={-1} data={pages.at(-1)!.more ? [...commits, 'older' as const] : commits} itemContent={row} />
  )
}
