import type { ReactNode } from 'react'
import { type Card, type CardRef, MCP_APP_KIND } from '#sdk'
import { type FrameProps, type Frames, useWindow } from '#sdk/ui'
import { useCardPlaces } from './card-places.ts'

interface Props extends Pick<FrameProps, 'fill' | 'reloads'> {
  frames: Frames
  sessionId: string
  card: Card & { html: string }
}

/** A card's page, joined to its session. */
export function CardFrame({ frames, sessionId, card, fill, reloads = 0 }: Props): ReactNode {
  const { id, title, html, data, state, kind, filesNamed = 0 } = card
  const { kernel } = useWindow()
  const cardPlaces = useCardPlaces()
  const ref: CardRef = { sessionId, id }
  // A report that cannot be logged, as while another process has the session, is no reason to trouble the user.
  const quietly = (call: Promise<unknown>): void => void call.catch(() => {})
  return (
    <frames.Frame
      {...{ title, html, data, state, fill }}
      reloads={reloads + filesNamed}
      id={`card:${sessionId}/${id}`}
      app={kind === MCP_APP_KIND}
      onState={(next) => kernel.call('cards.save', { ...ref, state: next })}
      onAction={(text) => kernel.call('cards.act', { ...ref, text })}
      onCall={(name, args, attested) => kernel.call('cards.call', { ...ref, name, args, attested })}
      onFile={(path) => cardPlaces.loadFile(ref, path)}
      onError={(message) => quietly(kernel.call('cards.fail', { ...ref, message }))}
      onLoad={() => quietly(kernel.call('cards.loaded', ref))}
    />
  )
}
