import { useEffect, useRef, useState } from 'react'

const END_SLACK_PX = 4

export interface EndKeeper {
  /** Whether the end is out of sight because the user left it. */
  away: boolean
  /** To be called whenever the content's height changes. */
  keep(this: void): void
  returnToEnd(this: void): void
}

function isAtEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight <= END_SLACK_PX
}

/** Keeps the end of growing content in view, until the user scrolls up or opens a row to read it. */
export function useStickToEnd(scroller: HTMLElement | undefined): EndKeeper {
  const stuck = useRef(true)
  const [away, setAway] = useState(false)

  function keep(): void {
    // The list reports its height before it has drawn it.
    requestAnimationFrame(() => {
      if (!scroller) return
      if (stuck.current) scroller.scrollTo({ top: scroller.scrollHeight })
      else stuck.current = isAtEnd(scroller)
      setAway(!stuck.current)
    })
  }

  useEffect(() => {
    if (!scroller) return
    const listening = new AbortController()
    const options = { signal: listening.signal, passive: true }
    let last = { top: scroller.scrollTop, height: scroller.scrollHeight }

    const onScroll = (): void => {
      const now = { top: scroller.scrollTop, height: scroller.scrollHeight }
      // When rows measure shorter than the list guessed, it moves up by as much. Any further move is the user's.
      const movedUp = last.top - now.top > Math.max(0, last.height - now.height) + 1
      if (isAtEnd(scroller)) stuck.current = true
      else if (movedUp) stuck.current = false
      last = now
      setAway(!stuck.current)
    }
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY < 0 && scroller.scrollTop > 0) stuck.current = false
    }
    const onClick = ({ target }: MouseEvent): void => {
      if ((target as Element).closest('[aria-expanded=false]')) stuck.current = false
    }
    const resizing = new ResizeObserver(() => stuck.current && scroller.scrollTo({ top: scroller.scrollHeight }))

    scroller.addEventListener('scroll', onScroll, options)
    scroller.addEventListener('wheel', onWheel, options)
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
    returnToEnd() {
      stuck.current = true
      keep()
    },
  }
}
