import type { KeyboardEvent } from 'react'

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

/** Up and Down move the focus among the matches of `selector` in the element that listens, if one of them has it. */
export function moveByArrows(event: KeyboardEvent, selector: string): void {
  const step = STEPS[event.key]
  if (!step || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return
  const stops = [event.currentTarget, ...event.currentTarget.querySelectorAll(selector)].filter((each) =>
    each.matches(selector),
  ) as HTMLElement[]
  const index = stops.indexOf(event.target as HTMLElement)
  const next = index < 0 ? undefined : stops[index + step]
  if (!next) return
  event.preventDefault()
  next.focus({ preventScroll: true })
  next.scrollIntoView({ block: 'nearest' })
}
