import type { ReactNode } from 'react'
import type { FileChange } from '#sdk'
import { DiffView, Muted, Spinner, Stack, translate, useCall } from '#sdk/ui'
import { t } from './messages.ts'
import { describeError } from './reverter.ts'
import { blobOf } from './states.ts'

export function StateDiff({ before, after }: Pick<FileChange, 'before' | 'after'>): ReactNode {
  const kinds = [before?.kind, after?.kind]
  const [from, to] = [before, after].map((state) => state?.mode?.toString(8))
  const modesDiffer = before?.kind === after?.kind && before?.kind !== 'link' && from && to && from !== to
  return (
    <Stack gap={1}>
      {kinds.includes('folder') && <Muted>{t('folder')}</Muted>}
      {kinds.includes('link') && <Muted>{t('link')}</Muted>}
      {modesDiffer && <Muted>{t('mode', { before: from, after: to })}</Muted>}
      {blobOf(before) !== blobOf(after) && <ContentDiff before={blobOf(before)} after={blobOf(after)} />}
    </Stack>
  )
}

function ContentDiff(blobs: { before?: string; after?: string }): ReactNode {
  const { value, error } = useCall('checkpoints.compare', blobs)
  if (error) return <Muted>{translate(describeError(error))}</Muted>
  if (!value) return <Spinner />
  if (value.kind === 'text') return <DiffView patch={value.patch} />
  return <Muted>{t('opaque', { before: value.sizes[0], after: value.sizes[1] })}</Muted>
}
