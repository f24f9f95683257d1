import { useEffect, useRef, useState } from 'react'
import type { Disposer } from '#sdk'

const END_SLACK_PX = 4
const UPWARD_KEYS = new Set(['ArrowUp', 'PageUp', 'Home'])
const DOWNWARD_KEYS = new Set(['ArrowDown', 'PageDown', 'End'])

export interface EndKeeper {
  /** Whether the end is out of sight because the user left it. */
  away: boolean
  /** To be called whenever the content's height changes. */
  keep(this: void): void
  returnToEnd(this: void): void
  /** Before the view is moved to somewhere else for the user. */
  leave(this: void): void
}

function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight <= END_SLACK_PX
}

function showEnd(scroller: HTMLElement): void {
  scroller.scrollTop = scroller.scrollHeight
}

/** The list has no options for when it scrolls by itself, so its calls are filtered. */
function dropCalls(
  scroller: HTMLElement,
  method: 'scrollBy' | 'scrollTo',
  isUnwanted: (options: ScrollToOptions) => boolean,
): Disposer {
  const scroll = scroller[method].bind(scroller)
  Object.assign(scroller, {
    [method](options: ScrollToOptions): void {
      if (!isUnwanted(options)) scroll(options)
    },
  })
  return () => void Reflect.deleteProperty(scroller, method)
}

/**
 * Keeps the end of growing content in view, until the user scrolls up or opens a row to read it. The list's own ways
 * of doing so will not serve: one misses a last row that grows, and the other fights the user while rows arrive.
 */
export function useStickToEnd(scroller: HTMLElement | undefined, startsAtEnd: boolean): EndKeeper {
  const stuck = useRef(startsAtEnd)
  /** On its way back to the end. A scroll that was still gliding upwards is then no wish to leave. */
  const returning = useRef(false)
  /** The user has taken over since the view was last moved for them. */
  const overruled = useRef(false)
  const [away, setAway] = useState(false)

  function keep(): void {
    // The list reports its height before it has drawn it.
    requestAnimationFrame(() => {
      if (!scroller) return
      if (stuck.current) showEnd(scroller)
      // A list that starts at a message is short at first, before its rows are measured.
      else if (startsAtEnd) stuck.current = isAtEnd(scroller)
      setAway(!stuck.current)
    })
  }

  // When rows measure shorter than it guessed, the list scrolls up to hold a reader's place. At the end that would look
  // like the user leaving.
  useEffect(() => scroller && dropCalls(scroller, 'scrollBy', ({ top = 0 }) => stuck.current && top < 0), [scroller])
  // For about a second after a jump to a row, it jumps there again whenever it measures rows, even if the user has moved on.
  useEffect(() => scroller && dropCalls(scroller, 'scrollTo', () => overruled.current), [scroller])

  useEffect(() => {
    if (!scroller) return
    const listening = new AbortController()
    const options = { signal: listening.signal, passive: true }
    let last = { top: scroller.scrollTop, range: scroller.scrollHeight - scroller.clientHeight }

    const onScroll = (): void => {
      const now = { top: scroller.scrollTop, range: scroller.scrollHeight - scroller.clientHeight }
      // A change of height can move the view up too, as when rows measure shorter than the list guessed.
      const movedUp = now.top < last.top && now.range === last.range
      if (returning.current && stuck.current) showEnd(scroller)
      else if (movedUp) stuck.current = false
      else if (isAtEnd(scroller)) stuck.current = true
      if (!movedUp && isAtEnd(scroller)) returning.current = false
      last = now
      setAway(!stuck.current)
    }
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY > 0) overruled.current = true
      if (deltaY < 0 && scroller.scrollTop > 0) stuck.current = false
    }
    const onKeyDown = ({ key }: KeyboardEvent): void => {
      if (DOWNWARD_KEYS.has(key)) overruled.current = true
      if (UPWARD_KEYS.has(key) && scroller.scrollTop > 0) stuck.current = false
    }
    const onClick = ({ target }: MouseEvent): void => {
      if ((target as Element).closest('[aria-expanded=false]')) stuck.current = false
    }
    const resizing = new ResizeObserver(() => stuck.current && showEnd(scroller))

    scroller.addEventListener('scroll', onScroll, options)
    scroller.addEventListener('wheel', onWheel, options)
    scroller.addEventListener('keydown', onKeyDown, options)
    scroller.addEventListener('pointerdown', () => (overruled.current = true), options)
    scroller.addEventListener('click', onClick, options)
    resizing.observe(scroller)
    return () => {
      listening.abort()
      resizing.disconnect()
    }
  }, [scroller])

  return {
    away,
    keep,
    leave() {
      stuck.current = false
      returning.current = false
      overruled.current = false
    },
    returnToEnd() {
      stuck.current = true
      overruled.current = true
      returning.current = scroller !== undefined && !isAtEnd(scroller)
      keep()
    },
  }
}
