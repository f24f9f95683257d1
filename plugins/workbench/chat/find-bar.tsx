import { ChevronDown, ChevronUp, Search, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useDeferredValue, useEffect, useMemo, useRef, useState } from 'react'
import { type StoreApi, useStore } from 'zustand'
import { IconButton, Spinner, useSlot } from '#sdk/ui'
import css from './chat.module.css'
import { createMatcher, type Match, patternOf } from './matches.ts'
import { t } from './messages.ts'
import type { Transcript } from './transcript.ts'

/** The session whose search is to open, until its chat has done so. */
export type FindRequests = StoreApi<{ sessionId?: string }>

export interface Found {
  pattern: RegExp
  match?: Match
  /** Which it is among the matches that its row shows. */
  nthShown: number
}

interface FindBarProps {
  transcript: Transcript
  /** Each new value gives it the focus. */
  requests: number
  onFound(this: void, found: Found | undefined): void
  onClose(this: void): void
}

/** Searches the whole conversation. It starts at the latest match, and Enter goes back from there. */
export function FindBar({ transcript, requests, onFound, onClose }: FindBarProps): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  const [query, setQuery] = useState('')
  const [loaded, setLoaded] = useState(false)
  const [chosen, setChosen] = useState<{ pattern: RegExp; match: Match }>()
  const views = useSlot('toolView')
  const rows = useStore(transcript.state, (state) => state.rows)
  const wanted = useDeferredValue(query)
  const pattern = useMemo(() => patternOf(wanted), [wanted])
  const matcher = useMemo(() => pattern && createMatcher(pattern, views), [pattern, views])
  const matches = useMemo(() => matcher?.(rows ?? []) ?? [], [matcher, rows])

  // The choice is kept by its place, so that it stays while an answer adds matches.
  const kept = chosen?.pattern === pattern ? chosen?.match : undefined
  const index = matches.findIndex(({ rowKey, nth }) => rowKey === kept?.rowKey && nth === kept.nth)
  if (pattern && index < 0 && matches.length > 0) setChosen({ pattern, match: matches.at(-1)! })
  const match = index < 0 ? undefined : kept
  const hidden = matches.filter((each) => each.rowKey === match?.rowKey && each.nth < match.nth && each.folded)
  const nthShown = match ? match.nth - (match.folded ? 0 : hidden.length) : 0

  useEffect(() => void transcript.loadAll().then(() => setLoaded(true)), [transcript])
  useEffect(() => onFound(pattern && { pattern, match, nthShown }), [onFound, pattern, match, nthShown])
  useEffect(() => {
    if (requests === 0) return
    input.current?.focus()
    input.current?.select()
  }, [requests])

  function step(by: number): void {
    const next = matches.at((index + by) % matches.length)
    if (pattern && next) setChosen({ pattern, match: { ...next } })
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { Enter: event.shiftKey ? 1 : -1, ArrowUp: -1, ArrowDown: 1 }[event.key]
    if (event.key === 'Escape') onClose()
    else if (by && event.target === input.current) step(by)
    else return
    event.preventDefault()
  }

  const none = matches.length === 0
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions, jsx-a11y/prefer-tag-over-role
    <div role="search" className={css.find} onKeyDown={onKeyDown}>
      <Search size={14} />
      <input
        ref={input}
        aria-label={t('find')}
        placeholder={t('find')}
        maxLength={500}
        spellCheck={false}
        value={query}
        onChange={({ target }) => setQuery(target.value)}
      />
      {!loaded && <Spinner />}
      <output className={css.matchCount}>
        {pattern && loaded && (none ? t('noMatch') : t('matchOf', { place: index + 1, count: matches.length }))}
      </output>
      <IconButton size="sm" icon={ChevronUp} label={t('earlierMatch')} disabled={none} onClick={() => step(-1)} />
      <IconButton size="sm" icon={ChevronDown} label={t('laterMatch')} disabled={none} onClick={() => step(1)} />
      <IconButton size="sm" icon={X} label={t('closeFind')} onClick={onClose} />
    </div>
  )
}
