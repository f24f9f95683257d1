import { useEffect, useEffectEvent } from 'react'

/** A wheel goes on sending events for as long as its scrolling glides. */
const WHEEL_MS = 100

/** Calls back when the user means the very start and not the page before: by Home, or the scrollbar thrown to its top. */
export function useStartWish(scroller: HTMLElement | undefined, onWish: () => void): void {
  const wish = useEffectEvent(onWish)
  useEffect(() => {
    if (!scroller) return
    const listening = new AbortController()
    const { signal } = listening
    let [top, wheeledAt] = [scroller.scrollTop, -Infinity]
    function onScroll({ timeStamp }: Event): void {
      const { scrollTop, scrollHeight, clientHeight } = scroller!
      const isThrown = scrollTop === 0 && top > clientHeight && scrollHeight > top
      if (isThrown && timeStamp - wheeledAt > WHEEL_MS) wish()
      top = scrollTop
    }
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'Home' || event.shiftKey || (event.target as Element).matches('input, textarea')) return
      event.preventDefault()
      wish()
    }
    scroller.addEventListener('wheel', ({ timeStamp }) => (wheeledAt = timeStamp), { signal, passive: true })
    scroller.addEventListener('scroll', onScroll, { signal, passive: true })
    scroller.addEventListener('keydown', onKeyDown, { signal })
    return () => listening.abort()
  }, [scroller])
}
