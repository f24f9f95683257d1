import { BookmarkPlus, Code2, Download, Ellipsis, History, Library, RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Card } from '#sdk'
import { IconButton, Menu, type MenuItem, useWindow } from '#sdk/ui'
import { type CardHandle, useCardPlaces, type Where } from './card-places.ts'
import { t } from './messages.ts'
import { MOVES } from './moves.ts'

interface Props {
  handle: CardHandle
  where: Where
  /** Absent while it loads, or if it cannot. */
  card?: Card & { html: string }
}

export function CardMenu({ handle, where, card }: Props): ReactNode {
  const cardPlaces = useCardPlaces()
  const { kernel, workbench } = useWindow()
  const { sessionId, id, title } = handle
  const ref = { sessionId, id }

  const moves = MOVES.filter(({ destination: { to } }) => to === 'tab' || to !== where).map(
    ({ name, icon, destination }) => ({ label: t(name), icon, onSelect: () => cardPlaces.move(handle, destination) }),
  )
  const inspect = (kind: 'source' | 'versions' | 'export') => () =>
    cardPlaces.state.setState({ dialog: { kind, card: ref } })
  const ofAnyCard: MenuItem[] = [
    { label: t('reload'), icon: RotateCw, onSelect: () => cardPlaces.reload(ref) },
    { label: t('source'), icon: Code2, onSelect: inspect('source') },
  ]
  const ofOwnPage = (page: Card & { html: string }): MenuItem[] => [
    { label: t('versions'), icon: History, disabled: page.versions.length < 2, onSelect: inspect('versions') },
    {
      label: t('export'),
      icon: Download,
      onSelect: page.files?.length ? inspect('export') : () => void cardPlaces.export(handle).catch(workbench.report),
    },
    {
      label: t('keep'),
      icon: BookmarkPlus,
      onSelect: () =>
        void kernel.call('cards.keep', ref).then(() => workbench.notify(t('kept', { title })), workbench.report),
    },
    {
      label: t('openLibrary'),
      icon: Library,
      onSelect: () => cardPlaces.state.setState({ dialog: { kind: 'library' } }),
    },
  ]

  return (
    <Menu
      align="end"
      trigger={<IconButton size="sm" icon={Ellipsis} label={t('menu', { title })} />}
      groups={[
        { items: moves },
        { items: card ? ofAnyCard : [] },
        { items: card && !card.kind ? ofOwnPage(card) : [] },
      ]}
    />
  )
}
