import { type ReactNode, useState } from 'react'
import type { CardRef } from '#sdk'
import { Checkbox, type Closable, CodeBlock, FormDialog, useAsyncAction } from '#sdk/ui'
import { useCardPlaces } from './card-places.ts'
import { useCard } from './card-view.tsx'
import { t } from './messages.ts'

/** An export is often passed on, so the user sees first which of their files go into it. */
export function ExportDialog({ card: ref, onClose }: Closable & { card: CardRef }): ReactNode {
  const cardPlaces = useCardPlaces()
  const { card } = useCard(ref)
  const [onlyLoaded, setOnlyLoaded] = useState(false)
  const loaded = [...cardPlaces.loadedFilesOf(ref)].sort()
  const save = useAsyncAction(async () => {
    await cardPlaces.export({ ...ref, title: card?.title ?? '' }, onlyLoaded ? loaded : undefined)
    onClose()
  })
  return (
    <FormDialog
      size="md"
      title={t('export')}
      description={t('exportHint')}
      submitLabel={t('exportSubmit')}
      submit={save}
      onClose={onClose}
    >
      <CodeBlock wrap code={(onlyLoaded ? loaded : (card?.files ?? [])).join('\n')} maxHeight={200} />
      <Checkbox label={t('onlyLoaded')} checked={onlyLoaded} onChange={setOnlyLoaded} />
    </FormDialog>
  )
}
