import { CircleAlert, MousePointerClick, Route } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import {
  currentLanguage,
  EmptyState,
  formatDuration,
  type MainViewProps,
  Muted,
  Spinner,
  TextBox,
  useFeed,
  useLast,
  useTabTitle,
  useWindow,
} from '#sdk/ui'
import type { ListQuery } from './contract.ts'
import { Details } from './details.tsx'
import { t } from './messages.ts'
import { RowList, type Selection } from './row-list.tsx'
import { TimelineView } from './timeline-view.tsx'
import css from './trajectory.module.css'

const TYPING_PAUSE_MS = 120

export function TrajectoryView({ tabId, params, visible }: MainViewProps): ReactNode {
  const sessionId = params.sessionId as string
  const { kernel, workbench } = useWindow()
  const feed = useFeed('trajectory.timeline', visible ? { sessionId } : undefined)
  const timeline = useLast(feed.value)
  const title = useFeed('sessions.list', {}).value?.find(({ id }) => id === sessionId)?.title
  const [typed, setTyped] = useState('')
  const [query, setQuery] = useState<ListQuery>({ sessionId, search: '', opened: [], language: currentLanguage() })
  const [selection, setSelection] = useState<Selection>()

  useTabTitle(tabId, title && t('tab', { title }))

  useEffect(() => {
    if (typed.trim() === query.search) return
    const timer = setTimeout(async () => {
      const next = { ...query, search: typed.trim() }
      // Clearing a search shows the row that was found among its neighbours.
      const kept = !next.search && selection?.row.depth === 0 ? selection.row : undefined
      const place = kept && (await kernel.call('trajectory.locate', { ...next, seq: kept.seq }).catch(() => null))
      setQuery(next)
      setSelection(kept && place ? { row: kept, index: place.index } : undefined)
    }, TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [kernel, typed, query, selection])

  async function jumpTo(seq: number): Promise<void> {
    const everything = { ...query, search: '' }
    const place = await kernel.call('trajectory.locate', { ...everything, seq })
    setTyped('')
    setQuery(everything)
    setSelection(place ?? undefined)
  }

  function toggleChild(id: string): void {
    const { opened } = query
    setQuery({ ...query, opened: opened.includes(id) ? opened.filter((each) => each !== id) : [...opened, id] })
  }

  if (!visible) return null
  if (feed.error) return <EmptyState icon={CircleAlert} title={t('unreadable')} description={feed.error.message} />
  if (!timeline) return <Spinner />
  if (timeline.turns === 0) return <EmptyState icon={Route} title={t('empty')} description={t('emptyHint')} />
  const figures = [
    t('turns', { count: timeline.turns }),
    t('steps', { count: timeline.steps }),
    formatDuration(timeline.durationMs),
  ]
  return (
    <div className={css.view}>
      <div className={css.toolbar}>
        <TextBox type="search" maxLength={500} label={t('search')} value={typed} onChange={setTyped} />
        <Muted>{figures.join(' · ')}</Muted>
      </div>
      <TimelineView timeline={timeline} onPick={(seq) => void jumpTo(seq).catch(workbench.report)} />
      <div className={css.panes}>
        <RowList
          key={query.search}
          query={query}
          selection={selection}
          onSelect={setSelection}
          onToggleChild={toggleChild}
        />
        <section className={css.details} aria-label={t('details')}>
          {selection ? (
            <Details row={selection.row} />
          ) : (
            <EmptyState icon={MousePointerClick} title={t('choose')} description={t('chooseHint')} />
          )}
        </section>
      </div>
    </div>
  )
}
