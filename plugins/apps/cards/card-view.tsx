import { GripVertical, MessageSquare } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react'
import { useStore } from 'zustand'
import type { Card, CardRef } from '#sdk'
import { IconButton, Notice, Spinner, translate, useFeed, useWindow } from '#sdk/ui'
import { keyOf } from './board.ts'
import { dragCard } from './card-drag.ts'
import { CardFrame } from './card-frame.tsx'
import { CardMenu } from './card-menu.tsx'
import css from './cards.module.css'
import { type CardHandle, type ShownCard, useCardPlaces, type Where } from './card-places.ts'
import { t } from './messages.ts'

interface Props extends CardRef {
  where: Where
  /** Until the card's own is known. */
  title?: string
  /** False while another tab covers it. */
  visible?: boolean
  /** Makes the grip a control. */
  onGripKey?(this: void, event: KeyboardEvent): void
}

export function useCard(ref: CardRef): { card?: ShownCard; error?: Error } {
  const { known } = useCardPlaces()
  const { value, error } = useFeed('cards.get', { sessionId: ref.sessionId, id: ref.id })
  // A plugin's title is one of Bridle's own texts.
  if (value) known.set(keyOf(ref), value.kind ? { ...value, title: translate(value.title) } : value)
  return { card: error ? undefined : known.get(keyOf(ref)), error }
}

/** Reports whether the card is in sight and when it is used, and takes the focus when it is called. */
function usePresence(section: RefObject<HTMLElement | null>, handle: CardHandle, visible: boolean): void {
  const cardPlaces = useCardPlaces()
  const key = keyOf(handle)
  const called = useStore(cardPlaces.state, (state) => state.called === key)
  const noteUse = useEffectEvent(() => {
    if (section.current?.contains(document.activeElement)) cardPlaces.state.setState({ used: handle })
  })

  useEffect(() => {
    if (!visible) return
    const see = (seen: boolean): void =>
      cardPlaces.state.setState(({ inSight }) => ({ inSight: { ...inSight, [key]: seen } }))
    const observer = new IntersectionObserver((entries) => see(entries.at(-1)!.isIntersecting))
    const listening = new AbortController()
    observer.observe(section.current!)
    // The focus going into a frame is only heard as the window losing it.
    for (const type of ['focusin', 'blur']) addEventListener(type, () => setTimeout(noteUse), listening)
    return () => {
      observer.disconnect()
      listening.abort()
      see(false)
    }
  }, [cardPlaces, key, section, visible])

  useEffect(() => {
    if (!called || !visible) return
    // The dock shows a tab's content a frame after it is drawn.
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => {
        section.current?.focus()
        cardPlaces.state.setState({ called: undefined })
      })
    })
    return () => cancelAnimationFrame(frame)
  }, [cardPlaces, section, called, visible])
}

/** A card with its header, in any of its places. */
export function CardView({ sessionId, id, where, visible = true, onGripKey, ...early }: Props): ReactNode {
  const cardPlaces = useCardPlaces()
  const { workbench, actions } = useWindow()
  const { card, error } = useCard({ sessionId, id })
  const title = card?.title ?? early.title ?? t('card')
  const handle = { sessionId, id, title, seq: card?.versions[0] }
  const reloads = useStore(cardPlaces.state, (state) => state.reloads[keyOf(handle)])
  const section = useRef<HTMLElement>(null)
  usePresence(section, handle, visible)

  return (
    <section ref={section} className={css.card} data-where={where} aria-label={title} tabIndex={-1}>
      <div className={css.header}>
        <div className={css.handle} onPointerDown={(press) => dragCard(press, handle, cardPlaces, workbench)}>
          {onGripKey ? (
            <button type="button" className={css.grip} aria-label={t('move', { title })} onKeyDown={onGripKey}>
              <GripVertical />
            </button>
          ) : (
            <GripVertical className={css.grip} />
          )}
          <span className={css.title}>{title}</span>
        </div>
        {where !== 'chat' && (
          <IconButton
            size="sm"
            icon={MessageSquare}
            label={t('conversation')}
            onClick={() => actions.run('chat.open', { sessionId })}
          />
        )}
        <CardMenu handle={handle} where={where} card={card} />
      </div>
      <div className={css.body}>
        {card ? (
          <CardFrame
            frames={cardPlaces.frames}
            sessionId={sessionId}
            card={card}
            fill={where !== 'chat'}
            reloads={reloads}
          />
        ) : error ? (
          <Notice banner tone="error" title={t('failed')}>
            {error.message}
          </Notice>
        ) : (
          <div className={css.loading}>
            <Spinner />
          </div>
        )}
      </div>
      {card && card.errors.length > 0 && (
        <Errors key={`${card.versions.length}/${card.filesNamed}`} sessionId={sessionId} card={card} />
      )}
    </section>
  )
}

/** The wish is the user's, so it holds none of the card's words. The model has had the errors as the card's. */
function Errors({ sessionId, card: { id, kind, errors } }: { sessionId: string; card: Card }): ReactNode {
  const { kernel, workbench } = useWindow()
  const [asked, setAsked] = useState(false)

  function ask(): void {
    const wish = { sessionId, id: crypto.randomUUID(), text: t('mendWish', { id }), delivery: 'followup' } as const
    kernel.call('agent.send', wish).then(() => setAsked(true), workbench.report)
  }

  const button = !kind && { label: t(asked ? 'mendAsked' : 'mend'), disabled: asked, onClick: ask }
  return (
    <Notice banner tone="warning" title={t('errors', { count: errors.length })} button={button}>
      {errors.map((error) => (
        <div key={error} className={css.error} title={error}>
          {translate(error)}
        </div>
      ))}
    </Notice>
  )
}
