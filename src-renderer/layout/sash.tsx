import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from 'react'
import css from './layout.module.css'

const KEY_STEP_PX = 16
const EDGES = {
  right: {
    orientation: 'vertical',
    grow: 'ArrowRight',
    shrink: 'ArrowLeft',
    along: ({ clientX }: PointerEvent) => clientX,
  },
  top: {
    orientation: 'horizontal',
    grow: 'ArrowUp',
    shrink: 'ArrowDown',
    along: ({ clientY }: PointerEvent) => -clientY,
  },
} as const

interface SashProps {
  edge: keyof typeof EDGES
  label: string
  size: number
  min: number
  max: number
  onResize(this: void, size: number): void
}

/** The edge of an area, moved by dragging or with the arrow keys. */
export function Sash({ edge, label, size, min, max, onResize }: SashProps): ReactNode {
  const { orientation, grow, shrink, along } = EDGES[edge]
  const origin = useRef(0)

  function resize(wanted: number): void {
    onResize(Math.round(Math.min(max, Math.max(min, wanted))))
  }

  function onPointerDown(event: PointerEvent): void {
    event.preventDefault()
    event.currentTarget.setPointerCapture(event.pointerId)
    origin.current = along(event) - size
  }

  function onPointerMove(event: PointerEvent): void {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) resize(along(event) - origin.current)
  }

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === grow) resize(size + KEY_STEP_PX)
    if (key === shrink) resize(size - KEY_STEP_PX)
  }

  return (
    <div
      className={css.sash}
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- an <hr> is not a control
      role="separator"
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a separator with a value is one
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      aria-valuenow={size}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  )
}
