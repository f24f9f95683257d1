import { ArrowDown, ArrowUpToLine } from 'lucide-react'
import {
  type ReactNode,
  type Ref,
  useCallback,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import { useStore } from 'zustand'
import { isUnderWay, type Row } from '#sdk/shared/rows'
import { IconButton, Spinner, useLast, useSlot } from '#sdk/ui'
import css from './chat.module.css'
import { FindBar, type FindRequests, type Found } from './find-bar.tsx'
import { highlight } from './highlights.ts'
import { t } from './messages.ts'
import { RowView } from './row-view.tsx'
import rowCss from './rows.module.css'
import { RunLine } from './run-line.tsx'
import { type Line, linesOf } from './runs.ts'
import { useStartWish } from './start-wish.ts'
import { useStickToEnd } from './stick-to-end.ts'
import type { Transcript } from './transcript.ts'

/** The list counts down from here as earlier rows are put in front. */
const FIRST_INDEX = 1_000_000_000
const OVERSCAN_PX = 600
const NO_ROWS: readonly Row[] = []

export interface ConversationHandle {
  returnToEnd(): void
}

export interface RowListProps {
  sessionId: string
  running: boolean
  transcript: Transcript
  finds: FindRequests
  onFindClosed(this: void): void
  ref: Ref<ConversationHandle>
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

export function RowList({ sessionId, running, transcript, finds, onFindClosed, ref }: RowListProps): ReactNode {
  const { rows = NO_ROWS, earlierRows, pageStarts, hasSkipped, gapAt, target } = useStore(transcript.state)
  const list = useRef<VirtuosoHandle>(null)
  const [scroller, setScroller] = useState<HTMLElement>()
  const holdScroller = useCallback((element: unknown) => setScroller((element as HTMLElement | null) ?? undefined), [])
  const { away, keep, leave, returnToEnd } = useStickToEnd(scroller, !target)
  // Kept here, because a row that scrolls out of sight is unmounted.
  const [opened, setOpened] = useState<Record<string, boolean>>({})
  const onOpenChange = useCallback((key: string, open: boolean) => setOpened((all) => ({ ...all, [key]: open })), [])
  const [requests, setRequests] = useFindRequests(finds, sessionId)
  const [found, setFound] = useState<Found>()
  const match = found?.match

  const views = useSlot('toolView')
  const [pinned] = useState(() => new Set<string>())
  const scope = useMemo(() => ({ views, pinned, pageStarts: new Set(pageStarts) }), [views, pinned, pageStarts])
  const lines = useMemo(() => {
    const isOpen = (key: string, inside: readonly Row[]): boolean =>
      opened[key] === true || inside.some((row) => row.key === match?.rowKey)
    return linesOf(rows, running, { ...scope, isOpen })
  }, [rows, running, scope, opened, match])
  // Counted with their runs shut, as they came: opening one later puts nothing in front.
  const pagedLines = useMemo(() => {
    const earlier = transcript.state.getState().rows?.slice(0, earlierRows) ?? []
    return linesOf(earlier, false, { ...scope, isOpen: () => false }).length
  }, [transcript, earlierRows, scope])
  const earlierLines = useLast(hasSkipped ? undefined : pagedLines) ?? 0
  const [start] = useState(() => lines.findIndex(({ key }) => key === target))

  const goTo = useEffectEvent((rowKey: string) => {
    leave()
    if (scroller?.querySelector(`[data-row-key="${CSS.escape(rowKey)}"]`)) return
    list.current?.scrollToIndex({ index: lines.findIndex(({ key }) => key === rowKey), align: 'center' })
  })
  useEffect(() => {
    if (!found || !scroller) return
    const current = found.match && { rowKey: found.match.rowKey, nth: found.nthShown }
    // The list takes in its new lines after this.
    const frame = requestAnimationFrame(() => current && goTo(current.rowKey))
    const unmark = highlight(scroller, found.pattern, current)
    return () => (cancelAnimationFrame(frame), unmark())
  }, [found, scroller])

  async function goToStart(): Promise<void> {
    leave()
    await transcript.loadStart()
    requestAnimationFrame(() => list.current?.scrollToIndex(0))
  }
  useStartWish(scroller, () => void goToStart())

  /** What the search has opened for its last match stays open. */
  function closeFind(): void {
    const line = lines.find(({ key }) => key === match?.rowKey)
    if (line?.kind === 'row' && line.run) onOpenChange(line.run, true)
    if (match?.folded) onOpenChange(match.rowKey, true)
    setFound(undefined)
    setRequests(0)
    onFindClosed()
  }

  useImperativeHandle(ref, () => ({
    returnToEnd() {
      if (requests > 0) closeFind()
      returnToEnd()
    },
  }))

  const last = rows.at(-1)
  // What plugins add after the end of a turn, such as its changed files, does not take away the way to go on.
  const lastOwn = rows.findLast(({ kind }) => kind !== 'event')

  function draw(index: number, line: Line): ReactNode {
    const { key } = line
    if (line.kind === 'run') {
      const next = lines[index - FIRST_INDEX + earlierLines + 1]
      const open = next?.kind === 'row' && next.run === key
      return (
        <div className={css.column}>
          <RunLine run={line} open={open} onOpenChange={(wanted) => onOpenChange(key, wanted)} />
        </div>
      )
    }
    const { row, run } = line
    const open = key === match?.rowKey && match.folded ? true : opened[key]
    return (
      <div className={css.column} data-row-key={key} aria-current={key === target || undefined}>
        {!run && (away || open) && <Pin rowKey={key} pinned={pinned} />}
        <div className={run && rowCss.inRun}>
          <RowView
            sessionId={sessionId}
            row={row}
            latest={row === last}
            resumable={row === lastOwn && !running}
            open={open}
            onOpenChange={onOpenChange}
          />
        </div>
      </div>
    )
  }

  return (
    <>
      {requests > 0 && <FindBar transcript={transcript} requests={requests} onFound={setFound} onClose={closeFind} />}
      <div className={css.conversation}>
        <Virtuoso
          ref={list}
          role="log"
          aria-live="off"
          aria-label={t('conversation')}
          className={css.scroller}
          scrollerRef={holdScroller}
          data={lines}
          {...(start >= 0 && { initialTopMostItemIndex: start })}
          context={running && !(last?.kind === 'call' && isUnderWay(last))}
          components={EDGES}
          computeItemKey={(_, line) => line.key}
          firstItemIndex={FIRST_INDEX - earlierLines}
          defaultItemHeight={40}
          increaseViewportBy={OVERSCAN_PX}
          startReached={transcript.loadEarlier}
          totalListHeightChanged={keep}
          itemContent={(index, line) => (
            <>
              {line.key.replace(/^run:/, '') === gapAt && (
                <div className={css.loading}>
                  <Spinner />
                </div>
              )}
              {draw(index, line)}
            </>
          )}
        />
        {away && (
          <div className={css.latest}>
            <IconButton variant="secondary" icon={ArrowUpToLine} label={t('first')} onClick={() => void goToStart()} />
            <IconButton variant="secondary" icon={ArrowDown} label={t('latest')} onClick={returnToEnd} />
          </div>
        )}
      </div>
    </>
  )
}

/** A row that was drawn while the user read at their own pace is not folded away under their eyes. */
function Pin({ rowKey, pinned }: { rowKey: string; pinned: Set<string> }): null {
  useEffect(() => void pinned.add(rowKey), [rowKey, pinned])
  return null
}

/** How often the search has been asked for since it was last closed. */
function useFindRequests(finds: FindRequests, sessionId: string): [number, (count: number) => void] {
  const [count, setCount] = useState(0)
  useEffect(() => {
    function take(): void {
      if (finds.getState().sessionId !== sessionId) return
      finds.setState({ sessionId: undefined })
      setCount((before) => before + 1)
    }
    take()
    return finds.subscribe(take)
  }, [finds, sessionId])
  return [count, setCount]
}
