import { Redo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { codeOf } from '#sdk'
import { Button, Notice, Stack, translate, useAsyncAction, useFeed, useWindow } from '#sdk/ui'
import type { FileRef } from './index.ts'
import { t } from './messages.ts'

/** A reverted hunk is no longer in the diff, so its way back stands above it. */
export function RevertedHunks({ file }: { file: FileRef }): ReactNode {
  const { kernel } = useWindow()
  const { value } = useFeed('changes.revertedHunks', file)
  const restoring = useAsyncAction((seq: number) =>
    kernel.call('changes.restoreHunk', { ...file, seq }).catch((error: unknown) => {
      const code = codeOf(error)
      throw code === 'HUNK_GONE' || code === 'SESSION_BUSY' ? new Error(t(code)) : error
    }),
  )
  if (!value?.length) return null
  return (
    <Notice banner tone={restoring.error ? 'error' : undefined}>
      <Stack direction="row" gap={2} wrap>
        <span>{translate(restoring.error) ?? t('revertedHunks', { count: value.length })}</span>
        {value.map(({ seq, line }) => (
          <Button key={seq} size="sm" icon={Redo2} pending={restoring.pending} onClick={() => void restoring.run(seq)}>
            {t('restoreHunk', { line })}
          </Button>
        ))}
      </Stack>
    </Notice>
  )
}
