import { ArrowDown, CircleAlert } from 'lucide-react'
import { type ReactNode, type Ref, useCallback, useEffect, useImperativeHandle, useMemo, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { useStore } from 'zustand'
import { EmptyState, folderName, IconButton, Notice, Spinner, useSlot, useWindow } from '#sdk/ui'
import css from './chat.module.css'
import { t } from './messages.ts'
import { RowView } from './row-view.tsx'
import { isUnderWay, type Row } from '#sdk/shared/rows'
import { useStickToEnd } from './stick-to-end.ts'
import { createTranscript } from './transcript.ts'

/** The list counts down from here as earlier rows are put in front. */
const FIRST_INDEX = 1_000_000_000
const OVERSCAN_PX = 600

export interface ConversationHandle {
  returnToEnd(): void
}

interface ConversationProps {
  cwd: string
  sessionId: string
  running: boolean
  /** The message to start at, instead of the end. */
  seq?: number
  ref: Ref<ConversationHandle>
}

export function Conversation(props: ConversationProps): ReactNode {
  const { cwd, sessionId, running, seq } = props
  const { kernel } = useWindow()
  const chatRows = useSlot('chatRow')
  const transcript = useMemo(() => {
    const shownTypes = new Set(chatRows.map(({ type }) => type))
    return createTranscript(kernel, { sessionId, shownTypes }, (draw) => requestAnimationFrame(draw))
  }, [kernel, sessionId, chatRows])
  useEffect(() => transcript.follow(seq), [transcript, seq])
  const { rows, earlierRows, target, error } = useStore(transcript.state)

  if (!rows?.length) {
    if (error) return <EmptyState icon={CircleAlert} title={t('unreadable')} description={error} />
    return rows && !running ? (
      <Invitation cwd={cwd} />
    ) : (
      <div className={css.loading}>
        <Spinner />
      </div>
    )
  }
  return (
    <>
      {error && (
        <Notice banner tone="error" title={t('unreadable')}>
          {error}
        </Notice>
      )}
      <RowList
        {...props}
        rows={rows}
        target={target}
        firstIndex={FIRST_INDEX - earlierRows}
        onStartReached={transcript.loadEarlier}
      />
    </>
  )
}

export function Invitation({ cwd }: { cwd: string }): ReactNode {
  return (
    <div className={css.invitation}>
      <h1>{t('emptyTitle', { folder: folderName(cwd) })}</h1>
      <p>{t('emptyHint')}</p>
    </div>
  )
}

interface RowListProps extends ConversationProps {
  rows: readonly Row[]
  target?: string
  firstIndex: number
  onStartReached(this: void): void
}

const EDGES = {
  Header: () => <div className={css.lead} />,
  Footer: ({ context: waiting }: { context: boolean }) => (
    <div className={css.column}>
      <div className={css.trail}>
        {waiting && (
          <>
            <Spinner label={t('working')} />
            {t('working')}
          </>
        )}
      </div>
    </div>
  ),
}

function RowList({ sessionId, running, rows, target, firstIndex, onStartReached, ref }: RowListProps): ReactNode {
  const [scroller, setScroller] = useState<HTMLElement>()
  const holdScroller = useCallback((element: unknown) => setScroller((element as HTMLElement | null) ?? undefined), [])
  const { away, keep, returnToEnd } = useStickToEnd(scroller, !target)
  const [start] = useState(() => rows.findIndex(({ key }) => key === target))
  useImperativeHandle(ref, () => ({ returnToEnd }))
  // Kept here, because a row that scrolls out of sight is unmounted.
  const [opened, setOpened] = useState<Record<string, boolean>>({})
  const onOpenChange = useCallback((key: string, open: boolean) => setOpened((all) => ({ ...all, [key]: open })), [])
  const last = rows.at(-1)
  // What plugins add after the end of a turn, such as its changed files, does not take away the way to go on.
  const lastOwn = rows.findLast(({ kind }) => kind !== 'event')

  return (
    <div className={css.conversation}>
      <Virtuoso
        role="log"
        aria-live="off"
        aria-label={t('conversation')}
        className={css.scroller}
        scrollerRef={holdScroller}
        data={rows}
        {...(start >= 0 && { initialTopMostItemIndex: start })}
        context={running && !(last?.kind === 'call' && isUnderWay(last))}
        components={EDGES}
        computeItemKey={(_, row) => row.key}
        firstItemIndex={firstIndex}
        defaultItemHeight={40}
        increaseViewportBy={OVERSCAN_PX}
        startReached={onStartReached}
        totalListHeightChanged={keep}
        itemContent={(_, row) => (
          <div className={css.column} aria-current={row.key === target || undefined}>
            <RowView
              sessionId={sessionId}
              row={row}
              latest={row === last}
              resumable={row === lastOwn && !running}
              open={opened[row.key]}
              onOpenChange={onOpenChange}
            />
          </div>
        )}
      />
      {away && (
        <IconButton
          className={css.latest}
          variant="secondary"
          icon={ArrowDown}
          label={t('latest')}
          onClick={returnToEnd}
        />
      )}
    </div>
  )
}
