import { Archive, ArchiveRestore, Copy, Ellipsis, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import {
  Button,
  EmptyState,
  Form,
  formatTime,
  GitRow,
  type GitView,
  type GitViewProps,
  IconButton,
  LoadState,
  Menu,
  SidebarBody,
  Stack,
  TextBox,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Stash } from './stashes.ts'

export function StashList({ cwd, gitView }: GitViewProps & { gitView: GitView }): ReactNode {
  const { actions, kernel } = useWindow()
  const { ask, mayChangeFiles, perform, reportOf } = gitView
  const { value: stashes, error } = useFeed('stash.list', { cwd })
  const [message, setMessage] = useState('')

  const save = useAsyncAction(() =>
    perform(cwd, async () => {
      if (!(await mayChangeFiles(cwd))) return
      await kernel.call('stash.save', { cwd, message })
      setMessage('')
    }),
  )

  function restore({ hash }: Stash, pop: boolean): void {
    void perform(cwd, async () => {
      if (await mayChangeFiles(cwd))
        return reportOf(await kernel.call('stash.apply', { cwd, hash, pop }), t('restored'))
    })
  }

  function drop({ hash, message: name }: Stash): void {
    void perform(cwd, async () => {
      const choices = [{ value: 'drop', label: t('drop'), danger: true }]
      if (!(await ask({ title: t('dropTitle', { name }), description: t('dropHint'), choices }))) return
      await kernel.call('stash.drop', { cwd, hash })
      return t('dropped', { hash: hash.slice(0, 10) })
    })
  }

  function row(_: number, stash: Stash): ReactNode {
    const { hash, message: title, branch, time } = stash
    const items = [
      { label: t('pop'), description: t('popHint'), icon: ArchiveRestore, onSelect: () => restore(stash, true) },
      { label: t('apply'), description: t('applyHint'), icon: Copy, onSelect: () => restore(stash, false) },
      { label: t('drop'), icon: Trash2, danger: true, onSelect: () => drop(stash) },
    ]
    const trigger = <IconButton size="sm" icon={Ellipsis} label={t('actions', { name: title })} />
    return (
      <GitRow
        title={title}
        detail={[branch, formatTime(time)].filter(Boolean).join(' · ')}
        onOpen={() => actions.run('git.openCommit', { hash, title, stash: true })}
      >
        <Menu align="end" trigger={trigger} groups={[{ items }]} />
      </GitRow>
    )
  }

  const controls = (
    <Form onSubmit={save.run}>
      <Stack gap={2}>
        <TextBox label={t('message')} maxLength={1000} value={message} onChange={setMessage} />
        <Button type="submit" icon={Archive} pending={save.pending}>
          {t('save')}
        </Button>
      </Stack>
    </Form>
  )
  return (
    <SidebarBody controls={controls}>
      <LoadState value={stashes} error={error} />
      {stashes?.length === 0 && <EmptyState icon={Archive} title={t('none')} description={t('noneHint')} />}
      {Boolean(stashes?.length) && <Virtuoso tabIndex={-1} data={stashes} itemContent={row} />}
    </SidebarBody>
  )
}
