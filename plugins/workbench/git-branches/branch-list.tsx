import { ArrowRightLeft, Ellipsis, GitBranch, GitBranchPlus, GitMerge, Plus, Trash2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { type StoreApi, useStore } from 'zustand'
import { codeOf } from '#sdk'
import {
  Badge,
  EmptyState,
  type GitReport,
  GitRow,
  type GitView,
  type GitViewProps,
  IconButton,
  ListHeading,
  LoadState,
  Menu,
  type MenuItem,
  SidebarBody,
  Stack,
  TextBox,
  useFeed,
  useWindow,
} from '#sdk/ui'
import type { Branch } from './branches.ts'
import { t } from './messages.ts'

interface BranchListProps extends GitViewProps {
  gitView: GitView
  /** The user asked to switch, so the filter takes the focus as soon as it is there. */
  wantsFocus: StoreApi<boolean>
  onCreate(this: void, from?: Branch): void
}

type Step = (branch: Branch) => Promise<GitReport | string | void>

function useSteps({ cwd, status, gitView }: BranchListProps): Record<'enter' | 'merge' | 'remove', Step> {
  const { kernel, workbench } = useWindow()
  const { ask, mayChangeFiles, reportOf, withStash } = gitView

  async function switchTo({ ref, name }: Branch, leave?: boolean): Promise<GitReport | undefined> {
    const switched = await withStash((stash) => kernel.call('branches.switch', { cwd, ref, stash, leave }))
    return reportOf(switched && { result: 'done', ...switched }, t('switched', { name }))
  }

  return {
    async enter(branch) {
      if (branch.worktree) return workbench.openWorkspace(branch.worktree)
      if (branch.current || !(await mayChangeFiles(cwd))) return
      return switchTo(branch).catch(async (error: unknown) => {
        if (codeOf(error) !== 'GIT_LOOSE') throw error
        const choices = [{ value: 'leave', label: t('leave'), danger: true }]
        const leave = await ask({
          title: t('looseTitle'),
          description: t('looseHint', { hash: status.branch }),
          choices,
        })
        return leave ? switchTo(branch, true) : undefined
      })
    },
    async merge({ ref, name }) {
      if (!(await mayChangeFiles(cwd))) return
      const outcome = await withStash((stash) => kernel.call('branches.merge', { cwd, ref, stash }))
      return reportOf(outcome, t('merged', { name, into: status.branch }))
    },
    async remove({ ref, name }) {
      const lose = await kernel.call('branches.unshared', { cwd, ref })
      const description = lose > 0 ? t('unshared', { count: lose }) : t('deleteHint')
      const choices = [{ value: 'delete', label: t('delete'), danger: true }]
      if (!(await ask({ title: t('deleteTitle', { name }), description, choices }))) return
      return t('deleted', { name, hash: await kernel.call('branches.delete', { cwd, ref, lose }) })
    },
  }
}

export function BranchList(props: BranchListProps): ReactNode {
  const { cwd, status, gitView, wantsFocus, onCreate } = props
  const { value: branches, error } = useFeed('branches.list', { cwd })
  const [filter, setFilter] = useState('')
  const { enter, merge, remove } = useSteps(props)
  const start = (step: Step, branch: Branch): void => void gitView.perform(cwd, () => step(branch))
  const input = useRef<HTMLInputElement>(null)
  const isAsked = useStore(wantsFocus)

  useEffect(() => {
    if (!isAsked) return
    input.current?.focus()
    wantsFocus.setState(false)
  }, [isAsked, wantsFocus])

  const found = (branches ?? []).filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()))
  const items = (['local', 'remote'] as const).flatMap((kind) => {
    const group = found.filter(({ remote }) => remote === (kind === 'remote'))
    const sorted = group.toSorted((a, b) => Number(b.current) - Number(a.current))
    return group.length > 0 ? [t(kind, { count: group.length }), ...sorted] : []
  })

  /** Enter switches only where the filter leaves no doubt. */
  function onKeyDown({ key }: KeyboardEvent): void {
    const meant = found.length === 1 ? found[0] : found.find(({ name }) => name === filter.trim())
    if (key === 'Enter' && meant) start(enter, meant)
  }

  async function createFrom(branch: Branch): Promise<void> {
    if (branch.current) onCreate()
    else if (await gitView.mayChangeFiles(cwd)) onCreate(branch)
  }

  function menuOf(branch: Branch): MenuItem[] {
    const { current, remote, worktree } = branch
    const on = (step: Step) => (): void => start(step, branch)
    const from = { label: t('createFrom'), icon: GitBranchPlus, onSelect: on(createFrom) }
    if (current) return [from]
    return [
      {
        label: t(worktree ? 'openWorktree' : remote ? 'checkOut' : 'switch'),
        icon: ArrowRightLeft,
        onSelect: on(enter),
      },
      { label: t('merge', { into: status.branch }), icon: GitMerge, onSelect: on(merge) },
      from,
      ...(remote || worktree ? [] : [{ label: t('delete'), icon: Trash2, danger: true, onSelect: on(remove) }]),
    ]
  }

  function row(_: number, item: Branch | string): ReactNode {
    if (typeof item === 'string') return <ListHeading title={item} />
    const { name, subject, current, ahead, behind, worktree } = item
    const trigger = <IconButton size="sm" icon={Ellipsis} label={t('actions', { name })} />
    return (
      <GitRow title={name} detail={subject} current={current} onOpen={() => start(enter, item)}>
        {worktree && <Badge>{t('worktree')}</Badge>}
        {ahead + behind > 0 && (
          <span role="img" aria-label={t('counts', { ahead, behind })} title={t('counts', { ahead, behind })}>
            <Badge>{[behind > 0 && `${behind}↓`, ahead > 0 && `${ahead}↑`].filter(Boolean).join(' ')}</Badge>
          </span>
        )}
        <Menu align="end" trigger={trigger} groups={[{ items: menuOf(item) }]} />
      </GitRow>
    )
  }

  const controls = (
    <Stack direction="row" gap={1}>
      <TextBox ref={input} label={t('filter')} value={filter} onChange={setFilter} onKeyDown={onKeyDown} />
      <IconButton icon={Plus} label={t('create')} onClick={() => onCreate()} />
    </Stack>
  )
  return (
    <SidebarBody controls={controls}>
      <LoadState value={branches} error={error} />
      {items.length > 0 && (
        <Virtuoso
          tabIndex={-1}
          data={items}
          computeItemKey={(_, item) => (typeof item === 'string' ? item : item.ref)}
          itemContent={row}
        />
      )}
      {branches?.length === 0 && <EmptyState icon={GitBranch} title={t('none')} description={t('noneHint')} />}
      {Boolean(branches?.length) && items.length === 0 && <EmptyState title={t('noMatch')} />}
    </SidebarBody>
  )
}
