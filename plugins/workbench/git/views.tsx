import { CircleCheck, GitBranch, Minus, Plus } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { Virtuoso } from 'react-virtuoso'
import type { GitFile } from '#sdk'
import {
  Button,
  ChangeMark,
  EmptyState,
  FileDiff,
  FileRow,
  IconButton,
  ListHeading,
  LoadState,
  type MainViewProps,
  Notice,
  SidebarBody,
  Spinner,
  splitPath,
  type Tab,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { CommitBox, type CommitDraft } from './commit-box.tsx'
import { t } from './messages.ts'
import type { Confirm } from './warning.tsx'

export const DIFF_VIEW = 'git-diff'

type Item = { staged: boolean } & ({ file: GitFile } | { count: number })

function diffTab({ path, from }: Pick<GitFile, 'path' | 'from'>, staged: boolean): Tab {
  const title = t(staged ? 'stagedTitle' : 'unstagedTitle', splitPath(path))
  const id = `${DIFF_VIEW}:${staged}:${path}`
  return { id, view: DIFF_VIEW, params: { path, from, staged }, title, hint: path, preview: true }
}

/** Moves a file, or all of them, to the other list, unless the user thinks better of it. Unstaging a rename takes both of its names. */
function useMove(
  cwd: string,
  confirm: Confirm,
): (staged: boolean, file?: Pick<GitFile, 'path' | 'from'>) => Promise<boolean> {
  const { kernel } = useWindow()
  return async (staged, file) => {
    const paths = file && (staged && file.from ? [file.path, file.from] : [file.path])
    if (!staged && !(await confirm(cwd, 'stage', paths))) return false
    await kernel.call(staged ? 'git.unstage' : 'git.stage', { cwd, paths })
    return true
  }
}

export function GitSidebar({ cwd, draft, confirm }: { cwd: string; draft: CommitDraft; confirm: Confirm }): ReactNode {
  const { workbench } = useWindow()
  const { value: status, error } = useFeed('git.status', { cwd })
  const move = useMove(cwd, confirm)
  useEffect(() => void (status && draft.propose(status.mergeMessage)), [draft, status])
  if (error) return <Notice tone="error">{error.message}</Notice>
  if (status === null)
    return (
      <SidebarBody>
        <EmptyState icon={GitBranch} title={t('noRepository')} description={t('noRepositoryHint')} />
      </SidebarBody>
    )

  const all = status?.files ?? []
  const conflicted = all.some(({ unstaged }) => unstaged === 'conflicted')
  const items = [true, false].flatMap((staged): Item[] => {
    const files = all.filter((file) => (staged ? file.staged : file.unstaged))
    return files.length > 0 ? [{ staged, count: files.length }, ...files.map((file) => ({ staged, file }))] : []
  })

  function row(_: number, item: Item): ReactNode {
    const { staged } = item
    const button = { size: 'sm', icon: staged ? Minus : Plus } as const
    if ('count' in item) {
      return (
        <ListHeading title={t(staged ? 'staged' : 'unstaged', { count: item.count })}>
          {/* Staging a file declares its conflict resolved, so that is done one by one. */}
          <IconButton
            {...button}
            label={t(staged ? 'unstageAll' : 'stageAll')}
            disabled={conflicted}
            onClick={() => void move(staged).catch(workbench.report)}
          />
        </ListHeading>
      )
    }
    const { file } = item
    return (
      <FileRow path={file.path} onOpen={() => workbench.open(diffTab(file, staged))}>
        <ChangeMark change={(staged ? file.staged : file.unstaged)!} />
        <IconButton
          {...button}
          label={t(staged ? 'unstageFile' : 'stageFile', { path: file.path })}
          onClick={() => void move(staged, file).catch(workbench.report)}
        />
      </FileRow>
    )
  }

  const controls = (
    <>
      <CommitBox draft={draft} anyStaged={all.some(({ staged }) => staged)} />
      {conflicted && <Notice tone="warning">{t('conflicts')}</Notice>}
      {status?.truncated && <Notice tone="warning">{t('truncated', { count: all.length })}</Notice>}
    </>
  )
  return (
    <SidebarBody controls={controls}>
      {!status && <Spinner />}
      {items.length > 0 && <Virtuoso data={items} itemContent={row} />}
      {status && items.length === 0 && (
        <EmptyState icon={CircleCheck} title={t('clean')} description={t('cleanHint')} />
      )}
    </SidebarBody>
  )
}

export function GitDiff({ tabId, params, visible, confirm }: MainViewProps & { confirm: Confirm }): ReactNode {
  const { workbench } = useWindow()
  const { staged, ...file } = params as { path: string; from?: string; staged: boolean }
  const cwd = useWorkbench((state) => state.cwd) ?? ''
  const { value, error } = useFeed('git.diff', visible ? { cwd, path: file.path, staged } : undefined)
  const move = useMove(cwd, confirm)

  async function moveAndFollow(): Promise<void> {
    if (!(await move(staged, file))) return
    workbench.open(diffTab(file, !staged))
    workbench.close(tabId)
  }

  if (value === undefined) return <LoadState error={error} />
  if (!value) return <EmptyState icon={CircleCheck} title={t('gone')} description={t('goneHint')} />
  return (
    <FileDiff path={file.path} comparison={value}>
      <Button size="sm" icon={staged ? Minus : Plus} onClick={() => void moveAndFollow().catch(workbench.report)}>
        {t(staged ? 'unstage' : 'stage')}
      </Button>
    </FileDiff>
  )
}
