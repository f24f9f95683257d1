import { CircleStop, Ellipsis, GitBranch } from 'lucide-react'
import { type ReactNode, Suspense, useEffect } from 'react'
import { useStore } from 'zustand'
import type { GitStatus } from '#sdk'
import {
  Badge,
  Disclosure,
  EmptyState,
  type GitViewProps,
  IconButton,
  LoadState,
  Menu,
  Notice,
  SegmentedControl,
  SidebarBody,
  Spinner,
  translate,
  useFeed,
  useRequest,
  useSlot,
  useWindow,
} from '#sdk/ui'
import type { CommitDraft } from './commit-box.tsx'
import css from './git.module.css'
import { CHANGES, type OwnGitView } from './git-view.tsx'
import { t } from './messages.ts'
import { ChangeList } from './views.tsx'

const SUCCESS_MS = 15_000

interface GitSidebarProps {
  cwd: string
  draft: CommitDraft
  view: OwnGitView
  /** What the status bar shows, so that the message box is there for the very next key. */
  known?: GitStatus | null
}

export function GitSidebar({ cwd, draft, view, known }: GitSidebarProps): ReactNode {
  const { value: status = known, error } = useFeed('git.status', { cwd })
  const [pages, toolbars] = [useSlot('gitPage'), useSlot('gitToolbar')]
  const wanted = useStore(view.state, (state) => state.page)
  if (error || status === undefined) return <LoadState error={error} />
  if (status === null)
    return (
      <SidebarBody>
        <EmptyState icon={GitBranch} title={t('noRepository')} description={t('noRepositoryHint')} />
      </SidebarBody>
    )

  const page = pages.find(({ id }) => id === wanted)
  const options = [
    { value: CHANGES, label: t('changes') },
    ...pages.map(({ id, label }) => ({ value: id, label: label() })),
  ]
  return (
    <div className={css.sidebar}>
      <div className={css.top}>
        <Heading cwd={cwd} status={status} />
        {toolbars.map(({ id, view: Toolbar }) => (
          <Toolbar key={id} cwd={cwd} status={status} />
        ))}
        {pages.length > 0 && (
          <SegmentedControl
            size="sm"
            label={t('pages')}
            value={page?.id ?? CHANGES}
            options={options}
            onChange={view.show}
          />
        )}
      </div>
      <div className={css.page}>
        <Suspense fallback={<Spinner />}>
          {page ? (
            <page.view cwd={cwd} status={status} />
          ) : (
            <ChangeList cwd={cwd} status={status} draft={draft} view={view} />
          )}
        </Suspense>
      </div>
      <div className={css.bottom}>
        <Report cwd={cwd} view={view} />
        <Progress cwd={cwd} />
      </div>
    </div>
  )
}

function Heading({ status: { branch, detached, operation, upstream } }: GitViewProps): ReactNode {
  const { actions } = useWindow()
  const items = useSlot('gitMenu').map(({ id, icon, label }) => ({
    icon,
    label: label(),
    onSelect: () => actions.run(id, {}),
  }))
  return (
    <div className={css.heading}>
      <GitBranch />
      <span className={css.name} title={upstream ? `${branch} → ${upstream.name}` : branch}>
        {branch}
      </span>
      {detached && <Badge tone="warning">{t(operation === 'rebase' ? 'rebasing' : 'detached')}</Badge>}
      {items.length > 0 && (
        <Menu align="end" trigger={<IconButton size="sm" icon={Ellipsis} label={t('more')} />} groups={[{ items }]} />
      )}
    </div>
  )
}

function Report({ cwd, view: { state, tell } }: { cwd: string; view: OwnGitView }): ReactNode {
  const report = useStore(state, ({ reports }) => reports[cwd])
  useEffect(() => {
    if (report?.tone !== 'success') return
    const timer = setTimeout(() => tell(cwd, undefined), SUCCESS_MS)
    return () => clearTimeout(timer)
  }, [cwd, report, tell])
  if (!report) return null
  // Where there is advice, git's own words follow it.
  const [advice, details] = report.text.split(/\n\n(?=git \S+ failed in )/)
  const scrolling = (text = ''): ReactNode => (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- Git's output scrolls.
    <div className={css.complaint} tabIndex={report.tone === 'error' ? 0 : undefined}>
      {translate(text)}
    </div>
  )
  return (
    <Notice tone={report.tone} onDismiss={() => tell(cwd, undefined)}>
      {scrolling(advice)}
      {details && <Disclosure summary={t('details')}>{scrolling(details)}</Disclosure>}
    </Notice>
  )
}

function Progress({ cwd }: { cwd: string }): ReactNode {
  const request = useRequest()
  const { value: tasks = [] } = useFeed('git.tasks', { cwd })
  return tasks.map(({ id, task, progress }) => (
    <div key={id} className={css.task}>
      <Spinner label={t(`doing.${task}`)} />
      <div className={css.name}>
        {t(`doing.${task}`)}
        {progress && <div className={css.progress}>{progress}</div>}
      </div>
      <IconButton
        size="sm"
        icon={CircleStop}
        label={t('stopTask')}
        onClick={() => request('git.stop', { cwd, task })}
      />
    </div>
  ))
}
