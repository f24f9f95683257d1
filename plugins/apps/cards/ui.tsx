import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Notice, useFeed } from '#sdk/ui'
import { CardFrame } from './card-frame.tsx'

export const name = 'cards'
export const inject = ['slots', 'frames']

export function apply({ slots, frames }: Context): void {
  function CardRow({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
    const { value: card, error } = useFeed('cards.get', {
      sessionId,
      id: (event as SessionEvent<'card/create'>).data.id,
    })
    if (error) return <Notice tone="error">{error.message}</Notice>
    return (
      card && (
        <section aria-label={card.title}>
          <CardFrame frames={frames} sessionId={sessionId} card={card} />
        </section>
      )
    )
  }

  slots.add('chatRow', { id: 'card', type: 'card/create', view: CardRow })
}
