import { LayoutDashboard } from 'lucide-react'
import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import { useStore } from 'zustand'
import type { CardRef } from '#sdk'
import { EmptyState, type MainViewProps, useTabTitle } from '#sdk/ui'
import { keyOf, type Pin } from './board.ts'
import { CardView, useCard } from './card-view.tsx'
import css from './cards.module.css'
import { useCardPlaces } from './card-places.ts'
import { t } from './messages.ts'
import { followDrag } from './pointer-drag.ts'

const STEP_PX = 16
const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-STEP_PX, 0],
  ArrowRight: [STEP_PX, 0],
  ArrowUp: [0, -STEP_PX],
  ArrowDown: [0, STEP_PX],
}

export function CardTab({ tabId, params, visible }: MainViewProps): ReactNode {
  const ref = params as unknown as CardRef
  useTabTitle(tabId, useCard(ref).card?.title)
  return <CardView {...ref} where="tab" visible={visible} />
}

export function BoardTab({ visible }: MainViewProps): ReactNode {
  const { pins } = useStore(useCardPlaces().board.state)
  return (
    <div className={css.board} data-board role="region" aria-label={t('board')}>
      {pins.length === 0 && (
        <EmptyState icon={LayoutDashboard} title={t('emptyBoard')} description={t('emptyBoardHint')} />
      )}
      {pins.map((pin) => (
        <PinnedCard key={keyOf(pin)} pin={pin} visible={visible} />
      ))}
    </div>
  )
}

function onArrow(step: (x: number, y: number) => void): (event: KeyboardEvent) => void {
  return (event) => {
    const arrow = ARROWS[event.key]
    if (!arrow) return
    event.preventDefault()
    step(...arrow)
  }
}

function PinnedCard({ pin, visible }: { pin: Pin; visible: boolean }): ReactNode {
  const { board } = useCardPlaces()
  const { sessionId, id, box, layer } = pin
  const title = useCard(pin).card?.title ?? t('card')
  const shift = (x: number, y: number): void => board.put(pin, { ...box, x: box.x + x, y: box.y + y })
  const grow = (x: number, y: number): void => board.put(pin, { ...box, width: box.width + x, height: box.height + y })

  function resize(press: PointerEvent): void {
    followDrag(press, {
      cursor: 'nwse-resize',
      move: ({ x, y }) => grow(x - press.clientX, y - press.clientY),
      end: (dropped) => dropped || grow(0, 0),
    })
  }

  return (
    <div
      className={css.pin}
      style={{ left: box.x, top: box.y, width: box.width, height: box.height, zIndex: layer }}
      onPointerDown={() => board.put(pin)}
    >
      <CardView sessionId={sessionId} id={id} where="board" visible={visible} onGripKey={onArrow(shift)} />
      <button
        type="button"
        className={css.corner}
        aria-label={t('resize', { title })}
        onPointerDown={resize}
        onKeyDown={onArrow(grow)}
      />
    </div>
  )
}
