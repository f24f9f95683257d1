import { Check, CheckCheck, FileDiff, Redo2, Undo2 } from 'lucide-react'
import type { MouseEvent, ReactNode } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { type StoreApi, useStore } from 'zustand'
import {
  ChangeMark,
  EmptyState,
  FileRow,
  IconButton,
  ListHeading,
  Notice,
  SegmentedControl,
  SidebarBody,
  Spinner,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { useDecide } from './decisions.ts'
import type { Scope } from './index.ts'
import type { ChangedFile, ChangeGroup } from './listing.ts'
import { t } from './messages.ts'
import { reviewTab } from './review-view.tsx'
import { StateBadge } from './state-badge.tsx'

export function ChangesSidebar({ grouping }: { grouping: StoreApi<{ byTurn: boolean }> }): ReactNode {
  const sessionId = useWorkbench((state) => state.sessionId)
  const { byTurn } = useStore(grouping)
  const { value, error } = useFeed('changes.list', sessionId ? { sessionId, byTurn } : undefined)
  const items = value?.groups.flatMap((group) => [undefined, ...group.files].map((file) => ({ group, file }))) ?? []

  function row(_: number, { group, file }: (typeof items)[number]): ReactNode {
    const scope = { sessionId: group.author?.sessionId ?? sessionId!, turn: group.turn }
    return file ? <File scope={scope} file={file} /> : <Heading scope={scope} group={group} />
  }

  const controls = (
    <>
      <SegmentedControl
        size="sm"
        label={t('grouping')}
        value={byTurn ? 'byTurn' : 'session'}
        options={(['session', 'byTurn'] as const).map((each) => ({ value: each, label: t(each) }))}
        onChange={(chosen) => grouping.setState({ byTurn: chosen === 'byTurn' })}
      />
      {error && <Notice tone="error">{error.message}</Notice>}
      {value?.complete === false && <Notice tone="warning">{t('incomplete')}</Notice>}
    </>
  )
  return (
    <SidebarBody controls={controls}>
      {items.length > 0 && <Virtuoso tabIndex={-1} data={items} itemContent={row} />}
      {items.length === 0 &&
        !error &&
        (sessionId && !value ? (
          <Spinner />
        ) : (
          <EmptyState icon={FileDiff} title={t('none')} description={t('noneHint')} />
        ))}
    </SidebarBody>
  )
}

function Heading({ scope, group: { author, turn, prompt, files } }: { scope: Scope; group: ChangeGroup }): ReactNode {
  const decide = useDecide()
  const words = turn ? [t('turn', { turn }), prompt] : [t('files', { count: files.length })]
  const title = [author?.name, ...words].filter(Boolean).join(' · ')
  return (
    <ListHeading title={title}>
      <IconButton
        size="sm"
        icon={CheckCheck}
        label={turn ? t('keepTurn', { turn }) : t('keepAll')}
        disabled={!files.some(({ state }) => state === 'open')}
        onClick={() => decide('keep', scope)}
      />
      <IconButton
        size="sm"
        icon={Undo2}
        label={turn ? t('revertTurn', { turn }) : t('revertAll')}
        disabled={files.every(({ state }) => state === 'reverted')}
        onClick={() => decide('undo', scope)}
      />
    </ListHeading>
  )
}

function File({ scope, file: { path, change, state } }: { scope: Scope; file: ChangedFile }): ReactNode {
  const { workbench } = useWindow()
  const decide = useDecide()
  const reverted = state === 'reverted'

  /** The button goes away, so the focus returns to the file's name. */
  function keep({ currentTarget }: MouseEvent): void {
    currentTarget.parentElement!.querySelector('button')!.focus()
    decide('keep', scope, [path])
  }

  return (
    <FileRow path={path} onOpen={() => workbench.open(reviewTab({ ...scope, path }))}>
      <ChangeMark change={change} />
      {state === 'open' ? (
        <IconButton size="sm" icon={Check} label={t('keepPath', { path })} onClick={keep} />
      ) : (
        <StateBadge file={{ ...scope, path }} state={state} />
      )}
      <IconButton
        size="sm"
        icon={reverted ? Redo2 : Undo2}
        label={t(reverted ? 'restorePath' : 'revertPath', { path })}
        onClick={() => decide(reverted ? 'redo' : 'undo', scope, [path])}
      />
    </FileRow>
  )
}
