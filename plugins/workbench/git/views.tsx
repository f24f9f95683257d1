import { CircleCheck, Minus, Plus } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { Virtuoso } from 'react-virtuoso'
import type { GitFile } from '#sdk'
import {
  Button,
  ChangeMark,
  EmptyState,
  FileDiff,
  FileRow,
  type GitView,
  type GitViewProps,
  IconButton,
  ListHeading,
  LoadState,
  type MainViewProps,
  Notice,
  SidebarBody,
  splitPath,
  type Tab,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { CommitBox, type CommitDraft } from './commit-box.tsx'
import { t } from './messages.ts'

export const DIFF_VIEW = 'git-diff'

type Confirm = GitView['confirm']
type Group = 'conflicts' | 'staged' | 'unstaged'
type Item = { group: Group } & ({ file: GitFile } | { count: number })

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

export function ChangeList({
  cwd,
  status,
  draft,
  view,
}: GitViewProps & { draft: CommitDraft; view: GitView }): ReactNode {
  const { actions, workbench } = useWindow()
  const move = useMove(cwd, view.confirm)
  useEffect(() => draft.propose(status.mergeMessage), [draft, status])

  const groups: Record<Group, GitFile[]> = {
    conflicts: status.files.filter(({ unstaged }) => unstaged === 'conflicted'),
    staged: status.files.filter(({ staged }) => staged),
    unstaged: status.files.filter(({ unstaged }) => unstaged && unstaged !== 'conflicted'),
  }
  const conflicted = groups.conflicts.length > 0
  const items = (['conflicts', 'staged', 'unstaged'] as const).flatMap((group): Item[] => {
    const files = groups[group]
    return files.length > 0 ? [{ group, count: files.length }, ...files.map((file) => ({ group, file }))] : []
  })

  function open(file: GitFile, group: Group): void {
    if (group === 'conflicts' && actions.has('git.openConflict')) actions.run('git.openConflict', { path: file.path })
    else workbench.open(diffTab(file, group === 'staged'))
  }

  function row(_: number, item: Item): ReactNode {
    const { group } = item
    const staged = group === 'staged'
    const button = { size: 'sm', icon: staged ? Minus : Plus } as const
    if ('count' in item) {
      return (
        <ListHeading title={t(group, { count: item.count })}>
          {/* Staging a file declares its conflict resolved, so that is done one by one. */}
          {group !== 'conflicts' && (
            <IconButton
              {...button}
              label={t(staged ? 'unstageAll' : 'stageAll')}
              disabled={conflicted}
              onClick={() => void move(staged).catch(workbench.report)}
            />
          )}
        </ListHeading>
      )
    }
    const { file } = item
    return (
      <FileRow path={file.path} onOpen={() => open(file, group)}>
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
      <CommitBox draft={draft} cwd={cwd} status={status} />
      {status.truncated && <Notice tone="warning">{t('truncated', { count: status.files.length })}</Notice>}
    </>
  )
  return (
    <SidebarBody controls={controls}>
      {items.length > 0 && <Virtuoso tabIndex={-1} data={items} itemContent={row} />}
      {items.length === 0 && !status.operation && (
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
