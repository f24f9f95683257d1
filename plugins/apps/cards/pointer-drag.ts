import type { PointerEvent as ReactPointerEvent } from 'react'
import css from './cards.module.css'

/** Less than this is a click. */
const SLACK_PX = 5

export interface Point {
  x: number
  y: number
}

interface Drag {
  cursor: string
  /** `shield` lies over the whole window, so that no frame swallows the pointer. It may be drawn in. */
  move(point: Point, shield: HTMLElement): void
  /** Not after a click. `dropped` is false after Escape. */
  end(dropped: boolean): void
}

/** Follows the pointer from a press to its release. */
export function followDrag(press: ReactPointerEvent, drag: Drag): void {
  if (press.button !== 0) return
  const listening = new AbortController()
  const options = { signal: listening.signal, capture: true }
  const shield = Object.assign(document.createElement('div'), { className: css.shield })
  shield.style.cursor = drag.cursor

  let moved = false

  function onMove({ clientX: x, clientY: y, buttons }: PointerEvent): void {
    // The release was not heard.
    if (buttons === 0) return end(false)
    moved ||= Math.hypot(x - press.clientX, y - press.clientY) >= SLACK_PX
    if (moved) drag.move({ x, y }, shield)
  }

  function end(dropped: boolean): void {
    listening.abort()
    shield.remove()
    if (moved) drag.end(dropped)
  }

  // The very first move may already be over a frame.
  document.body.append(shield)
  press.currentTarget.setPointerCapture(press.pointerId)
  addEventListener('pointermove', onMove, options)
  addEventListener('pointerup', () => end(true), options)
  addEventListener('pointercancel', () => end(false), options)
  addEventListener('keydown', ({ key }) => key === 'Escape' && end(false), options)
}
