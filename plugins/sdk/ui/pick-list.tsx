import fuzzysort from 'fuzzysort'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useState } from 'react'
import { messageOf } from '../errors.ts'
import type { Awaitable } from '../messages.ts'
import css from './pick-list.module.css'
import { Shortcut } from './shortcuts.tsx'
import type { PickItem } from '../window/slots.ts'

/** The items whose label fits the query loosely, best first. An empty query keeps them all, in order. */
export function matching<Item extends PickItem>(query: string, items: Item[]): Item[] {
  if (!query.trim()) return items
  return fuzzysort
    .go(query, items, { keys: ['label', 'key'], threshold: 0.2, limit: items.length })
    .map((result) => ({ ...result.obj, matches: result[0]?.indexes }))
}

interface PickListOptions<Item> {
  label: string
  /** Names what is searched for, and is absent while nothing is. */
  query: string | undefined
  search(this: void): Awaitable<Item[]>
  onPick(this: void, item: Item): void
  /** Enter has no other use in the field, so it waits for the search even while nothing is listed. */
  ownsEnter?: boolean
}

interface PickListState<Item> {
  items: Item[]
  /** Absent while there is nothing to pick. */
  list?: ReactNode
  /** The search for the present query is over. */
  settled: boolean
  error?: string
  /** For the input, which keeps the focus. */
  inputProps: { 'aria-controls'?: string; 'aria-activedescendant'?: string }
  /** Returns whether the list took the key. */
  onKeyDown(this: void, event: KeyboardEvent): boolean
}

/** A list that is searched from a text field, and steered from it with the arrows and Enter. */
export function usePickList<Item extends PickItem>({
  label,
  query,
  search,
  onPick,
  ownsEnter,
}: PickListOptions<Item>): PickListState<Item> {
  const id = useId()
  const [found, setFound] = useState<{ query?: string; items: Item[]; error?: string }>({ items: [] })
  const [index, setIndex] = useState(0)
  const startSearch = useEffectEvent(async () => search())

  useEffect(() => {
    if (query === undefined) return
    let wanted = true
    void startSearch()
      .then(
        (items) => ({ items }),
        (error: unknown) => ({ items: [], error: messageOf(error) }),
      )
      .then((result) => {
        if (!wanted) return
        setFound({ query, ...result })
        setIndex(0)
      })
    return () => void (wanted = false)
  }, [query])

  const items = query === undefined ? [] : found.items
  const settled = found.query === query

  function onKeyDown(event: KeyboardEvent): boolean {
    const by = { ArrowDown: 1, ArrowUp: items.length - 1 }[event.key]
    const picks = (event.key === 'Enter' || event.key === 'Tab') && !event.shiftKey
    const waits = ownsEnter && !settled && event.key === 'Enter'
    if ((items.length === 0 && !waits) || (by === undefined && !picks)) return false
    event.preventDefault()
    if (by !== undefined) setIndex((index + by) % items.length)
    else if (settled) onPick(items[index]!)
    // Typed faster than it was answered: Enter means the best match of what was typed, not of what is shown.
    else
      void Promise.resolve(search()).then(
        ([best]) => best && onPick(best),
        () => {},
      )
    return true
  }

  if (items.length === 0) return { items, settled, error: settled ? found.error : undefined, inputProps: {}, onKeyDown }
  const list = (
    <div
      id={id}
      role="listbox"
      aria-label={label}
      aria-busy={!settled}
      tabIndex={-1}
      className={css.list}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, place) => (
        <Option key={item.key} id={`${id}-${place}`} item={item} active={place === index} onPick={() => onPick(item)} />
      ))}
    </div>
  )
  return {
    items,
    list,
    settled,
    inputProps: { 'aria-controls': id, 'aria-activedescendant': `${id}-${index}` },
    onKeyDown,
  }
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' })
}

function Option({
  id,
  item,
  active,
  onPick,
}: {
  id: string
  item: PickItem
  active: boolean
  onPick(this: void): void
}): ReactNode {
  const { label, matches = [], description, icon: Icon, shortcut } = item
  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events
    <div
      id={id}
      ref={active ? reveal : undefined}
      role="option"
      tabIndex={-1}
      aria-selected={active}
      className={css.option}
      onClick={onPick}
    >
      {Icon && <Icon />}
      <span className={css.label}>
        {Array.from(label.matchAll(/./gsu), ({ 0: character, index }) =>
          matches.includes(index) ? <b key={index}>{character}</b> : character,
        )}
      </span>
      <span className={css.description}>{description}</span>
      {shortcut && <Shortcut keys={shortcut} />}
    </div>
  )
}
