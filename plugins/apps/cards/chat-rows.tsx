import { AppWindow } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { useStore } from 'zustand'
import type { CardRef, SessionEvent } from '#sdk'
import { Button, Notice, useFeed, useWorkbench } from '#sdk/ui'
import { keyOf } from './board.ts'
import { CardView, useCard } from './card-view.tsx'
import css from './cards.module.css'
import { tabIdOf, useCardPlaces } from './card-places.ts'
import { t } from './messages.ts'

interface RowProps {
  sessionId: string
  event: SessionEvent
}

export function CardRow({ sessionId, event }: RowProps): ReactNode {
  const { id, title, kind } = (event as SessionEvent<'card/create'>).data
  const ref = { sessionId, id }
  const cardPlaces = useCardPlaces()
  const { board } = cardPlaces
  const inTab = useWorkbench(({ tabs }) => tabs.some((tab) => tab.id === tabIdOf(ref)))
  const onBoard = useStore(board.state, () => Boolean(board.find(ref)))
  return (
    <div data-card-row={keyOf(ref)}>
      {kind && <OpenBeside {...ref} madeAt={event.time} />}
      {inTab || onBoard ? (
        <Placeholder {...ref} title={title} seq={event.seq} note={t(inTab ? 'inTab' : 'inBoard')} />
      ) : (
        <CardView {...ref} title={title} where="chat" />
      )}
    </div>
  )
}

function OpenBeside({ sessionId, id, madeAt }: CardRef & { madeAt: number }): ReactNode {
  const cardPlaces = useCardPlaces()
  const { opensBeside, title = '' } = useCard({ sessionId, id }).card ?? {}
  useEffect(() => {
    if (opensBeside) cardPlaces.openBeside({ sessionId, id, title }, madeAt)
  }, [cardPlaces, opensBeside, sessionId, id, title, madeAt])
  return null
}

function Placeholder({ note, ...first }: CardRef & { title: string; seq: number; note: string }): ReactNode {
  const cardPlaces = useCardPlaces()
  const handle = { ...first, title: useCard(first).card?.title ?? first.title }
  return (
    <div className={css.placeholder}>
      <AppWindow />
      <span className={css.title}>{handle.title}</span> <span className={css.note}>{note}</span>
      <Button size="sm" variant="ghost" onClick={() => cardPlaces.show(handle)}>
        {t('show')}
      </Button>
      <Button size="sm" variant="ghost" onClick={() => cardPlaces.move(handle, { to: 'chat' })}>
        {t('bringBack')}
      </Button>
    </div>
  )
}

/** On the agent's side and without a bubble, because the user did not write it. */
export function ActionRow({ event }: RowProps): ReactNode {
  const { title, text } = (event as SessionEvent<'card/action'>).data
  return (
    <div className={css.action} role="note" aria-label={t('sent', { title })}>
      <div className={css.sender}>
        <AppWindow />
        {t('sent', { title })}
      </div>
      <div className={css.said} title={text}>
        {text}
      </div>
    </div>
  )
}

/** Offers the way to a card that was updated while it was out of sight. */
export function UpdateNotice({ sessionId }: { sessionId: string }): ReactNode {
  const cardPlaces = useCardPlaces()
  const { value: card } = useFeed('cards.lastUpdated', { sessionId })
  const inSight = useStore(cardPlaces.state, (state) => card && state.inSight[keyOf({ sessionId, id: card.id })])
  const [seen, setSeen] = useState<number>()
  const updated = card?.updated ?? 0
  if (card !== undefined && seen !== updated && (seen === undefined || inSight)) setSeen(updated)
  if (!card || seen === undefined || seen === updated) return null

  const { id, title, versions } = card
  const show = { label: t('show'), onClick: () => cardPlaces.show({ sessionId, id, title, seq: versions[0] }) }
  return (
    <Notice button={show} onDismiss={() => setSeen(updated)}>
      {t('updated', { title })}
    </Notice>
  )
}
