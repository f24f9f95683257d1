import type { ReactNode } from 'react'
import { Badge, useFeed } from '#sdk/ui'
import type { FileRef } from './index.ts'
import { t } from './messages.ts'

/** A change that was kept may have been written over since. */
export function StateBadge({ file, state }: { file: FileRef; state: 'kept' | 'reverted' }): ReactNode {
  const { value: overwritten } = useFeed('changes.overwritten', state === 'kept' ? file : undefined)
  if (state === 'kept' && overwritten) return <Badge tone="warning">{t('editedSince')}</Badge>
  return <Badge tone={state === 'kept' ? 'success' : 'neutral'}>{t(state)}</Badge>
}
