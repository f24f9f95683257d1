// Only the rows in sight exist, so this is no <select>, and the list takes the keys and the focus for its rows.
// oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus
import {
  Brain,
  ChevronDown,
  ChevronRight,
  CircleDot,
  CircleStop,
  Dot,
  FileDiff,
  FoldVertical,
  GitFork,
  type LucideIcon,
  MessageSquare,
  Play,
  Puzzle,
  RotateCw,
  ScrollText,
  SearchX,
  ShieldQuestion,
  StickyNote,
  User,
  Wrench,
} from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react'
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso'
import { Badge, EmptyState, formatDuration, Notice, useFeed, useLast } from '#sdk/ui'
import type { ListQuery, Row, RowKind } from './contract.ts'
import { t, titleOf } from './messages.ts'
import css from './trajectory.module.css'

const ROW_PX = 28
const INDENT_PX = 16
/** Three pages are held: the one in sight and its neighbours. */
const PAGE_ROWS = 100
const MOVES: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 }
const TONES = { running: 'info', failed: 'error', denied: 'warning', interrupted: 'warning' } as const
const ICONS: Record<RowKind, LucideIcon> = {
  turn: Play,
  step: CircleDot,
  setup: ScrollText,
  prompt: User,
  note: StickyNote,
  reasoning: Brain,
  answer: MessageSquare,
  call: Wrench,
  approval: ShieldQuestion,
  decision: Puzzle,
  retry: RotateCw,
  compaction: FoldVertical,
  child: GitFork,
  files: FileDiff,
  ending: CircleStop,
  event: Dot,
}

export interface Selection {
  index: number
  row: Row
}

interface RowListProps {
  query: ListQuery
  selection?: Selection
  onSelect(this: void, selection: Selection): void
  onToggleChild(this: void, sessionId: string): void
}

function isSame(a: Row, b: Row | undefined): boolean {
  return a.sessionId === b?.sessionId && a.seq === b.seq && a.kind === b.kind
}

function pageStart(index: number): number {
  return Math.max(Math.floor(index / PAGE_ROWS) - 1, 0) * PAGE_ROWS
}

export function RowList({ query, selection, onSelect, onToggleChild }: RowListProps): ReactNode {
  const activeId = useId()
  const list = useRef<VirtuosoHandle>(null)
  const [firstIndex] = useState(selection?.index ?? 0)
  const [from, setFrom] = useState(pageStart(firstIndex))
  const { value, error } = useFeed('trajectory.rows', { ...query, from, count: 3 * PAGE_ROWS })
  const page = useLast(value)
  const rowAt = (index: number): Row | undefined => page?.rows[index - page.from]

  useEffect(() => {
    if (selection) list.current?.scrollIntoView({ index: selection.index })
  }, [selection])

  function activate(index: number, row: Row): void {
    onSelect({ index, row })
    if (row.child) onToggleChild(row.child.sessionId)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key]
    if (!page || (!move && event.key !== 'Enter')) return
    event.preventDefault()
    const wanted = Math.min(Math.max((selection?.index ?? -1) + (move ?? 0), 0), page.total - 1)
    const row = rowAt(wanted)
    if (!row) list.current?.scrollIntoView({ index: wanted })
    else if (move) onSelect({ index: wanted, row })
    else activate(wanted, row)
  }

  function drawRow(index: number): ReactNode {
    const row = rowAt(index)
    if (!row) return <div style={{ height: ROW_PX }} />
    const selected = isSame(row, selection?.row)
    return (
      <div
        role="option"
        id={selected ? activeId : undefined}
        aria-selected={selected}
        aria-posinset={index + 1}
        aria-setsize={page?.total}
        className={css.row}
        data-kind={row.kind}
        style={{ height: ROW_PX, paddingLeft: INDENT_PX * (1 + levelOf(row)) }}
        onClick={() => activate(index, row)}
      >
        <RowLine row={row} searching={query.search !== ''} />
      </div>
    )
  }

  return (
    <div className={css.list}>
      {error && <Notice tone="error">{error.message}</Notice>}
      {page?.total === 0 && <EmptyState icon={SearchX} title={t('noMatch')} description={t('noMatchHint')} />}
      {page && page.total > 0 && query.search && (
        <output className={css.matches}>{t('matches', { count: page.total })}</output>
      )}
      {page && page.total > 0 && (
        <Virtuoso
          role="listbox"
          ref={list}
          className={css.scroller}
          aria-label={t('rows')}
          aria-activedescendant={selection && activeId}
          totalCount={page.total}
          fixedItemHeight={ROW_PX}
          initialTopMostItemIndex={Math.max(firstIndex - 5, 0)}
          followOutput={!selection}
          rangeChanged={({ startIndex }) => setFrom(pageStart(startIndex))}
          itemContent={drawRow}
          onKeyDown={onKeyDown}
        />
      )}
    </div>
  )
}

function levelOf({ kind, step, depth, nested }: Row): number {
  const own = kind === 'turn' ? 0 : kind === 'step' || step === undefined ? 1 : 2
  return 3 * depth + own + (nested ? 1 : 0)
}

function RowLine({ row, searching }: { row: Row; searching: boolean }): ReactNode {
  const { kind, text, state, step, child, durationMs } = row
  const Icon = child ? (child.open ? ChevronDown : ChevronRight) : ICONS[kind]
  return (
    <>
      <Icon size={14} />
      <span className={css.name}>{titleOf(row)}</span>
      <span className={css.text}>{kind === 'child' && !child ? t('childGone') : text}</span>
      {state && <Badge tone={TONES[state]}>{t(`state.${state}`)}</Badge>}
      {searching && step && kind !== 'step' && <span className={css.figure}>{t('view.step', { step })}</span>}
      {durationMs !== undefined && <span className={css.figure}>{formatDuration(durationMs)}</span>}
    </>
  )
}
