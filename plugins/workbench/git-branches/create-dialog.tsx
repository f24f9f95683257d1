import { type ReactNode, useState } from 'react'
import { type Closable, FormDialog, TextField, useAsyncAction, useFeed, useWindow } from '#sdk/ui'
import type { Branch } from './branches.ts'
import { t } from './messages.ts'

export function CreateDialog({ cwd, from, onClose }: Closable & { cwd: string; from?: Branch }): ReactNode {
  const { kernel } = useWindow()
  const present = useFeed('git.status', { cwd }).value?.branch
  const [name, setName] = useState('')
  const { error, ...submit } = useAsyncAction(async () => {
    await kernel.call('branches.create', { cwd, name, from: from?.ref })
    onClose()
  })
  return (
    <FormDialog
      size="sm"
      title={t('create')}
      description={t('createHint', { name: from?.name ?? present ?? 'HEAD' })}
      submitLabel={t('confirmCreate')}
      submit={submit}
      onClose={onClose}
    >
      <TextField
        label={t('name')}
        error={error}
        value={name}
        placeholder="fix-login"
        maxLength={200}
        onChange={setName}
      />
    </FormDialog>
  )
}
