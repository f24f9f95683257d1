import type { PointerEvent } from 'react'
import type { Box, Workbench } from '#sdk/ui'
import { USUAL_SIZE } from './board.ts'
import css from './cards.module.css'
import type { CardHandle, CardPlaces, Destination } from './card-places.ts'
import { t } from './messages.ts'
import { followDrag, type Point } from './pointer-drag.ts'

/** How far from its left edge a card is held at most, as it shrinks to its size on the board. */
const GRIP_PX = 120

interface Landing {
  destination: Destination
  box: Box
  label: string
}

/** Carries a card from a press on its header to wherever it is let go, and shows on the way where that would be. */
export function dragCard(press: PointerEvent, card: CardHandle, cardPlaces: CardPlaces, workbench: Workbench): void {
  const source = press.currentTarget.closest('section')!
  const from = source.getBoundingClientRect()
  const where = cardPlaces.whereIs(card)
  const pinned = cardPlaces.board.find(card)?.box
  const grip = { x: Math.min(press.clientX - from.x, pinned ? Infinity : GRIP_PX), y: press.clientY - from.y }
  const outline = Object.assign(document.createElement('div'), { className: css.outline })
  const ghost = Object.assign(document.createElement('div'), { className: css.ghost })
  let landing: Landing | undefined

  function landingAt({ x, y }: Point, under: Element | undefined): Landing | undefined {
    const drop = workbench.dropAt(x, y)
    const board = under?.closest('[data-board]')
    if (board) {
      const box = { ...(pinned ?? USUAL_SIZE), x: x - grip.x, y: y - grip.y }
      const origin = board.getBoundingClientRect()
      const onBoard = { ...box, x: box.x - origin.x + board.scrollLeft, y: box.y - origin.y + board.scrollTop }
      return { destination: { to: 'board', box: onBoard }, box, label: t('board') }
    }
    if (!drop) return undefined
    const { place, box, over } = drop
    if (place.side !== 'floating')
      return { destination: { to: 'tab', place }, box, label: t(place.side === 'within' ? 'dropTab' : 'dropSplit') }
    if (under && source.contains(under)) return undefined
    const tab = workbench.state.getState().tabs.find(({ id }) => id === over.tabId)
    if (where !== 'chat' && tab?.view === 'chat' && tab.params?.sessionId === card.sessionId)
      return { destination: { to: 'chat' }, box: over.box, label: t('toChat') }
    return { destination: { to: 'tab', place }, box, label: t('toFloat') }
  }

  followDrag(press, {
    cursor: 'grabbing',
    move(point, shield) {
      if (!ghost.isConnected) shield.append(outline, ghost)
      const under = document.elementsFromPoint(point.x, point.y).find((element) => !shield.contains(element))
      landing = landingAt(point, under)
      ghost.textContent = landing ? `${card.title} · ${landing.label}` : card.title
      ghost.style.translate = `min(${point.x}px, 100vw - 100% - var(--space-6)) ${point.y}px`
      outline.hidden = !landing
      if (!landing) return
      const { x, y, width, height } = landing.box
      Object.assign(outline.style, { translate: `${x}px ${y}px`, width: `${width}px`, height: `${height}px` })
    },
    end: (dropped) => dropped && landing && cardPlaces.move(card, landing.destination),
  })
}
