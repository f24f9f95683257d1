import type { ReactNode } from 'react'
import { hasConflicts, SET_ASIDE } from '#sdk'
import { Button, type GitViewProps, Notice, Stack, useFeed } from '#sdk/ui'
import { t } from './messages.ts'

/** After a switch, or a merge that met conflicts, work that is still in a stash must not look lost. */
export function SetAsideNotice({ cwd, status, onShow }: GitViewProps & { onShow(this: void): void }): ReactNode {
  const { value: stashes } = useFeed('stash.list', { cwd })
  const unsettled = status.operation || hasConflicts(status)
  if (unsettled || !stashes?.some(({ branch, message }) => branch === status.branch && message.startsWith(SET_ASIDE)))
    return null
  return (
    <Notice>
      <Stack gap={2} align="start">
        {t('setAside')}
        <Button size="sm" onClick={onShow}>
          {t('see')}
        </Button>
      </Stack>
    </Notice>
  )
}
