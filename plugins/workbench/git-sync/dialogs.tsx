import { type ReactNode, useState } from 'react'
import { FormDialog, RadioGroup, TextField, useAsyncAction, useWindow } from '#sdk/ui'
import { t } from './messages.ts'
import type { Destination } from './remotes.ts'

export interface RemoteDialogProps {
  /** With the remote's name, unless the user cancels. */
  onEnd(this: void, remote?: string): void
}

export function AddRemoteDialog({ cwd, onEnd }: RemoteDialogProps & { cwd: string }): ReactNode {
  const { kernel } = useWindow()
  const [url, setUrl] = useState('')
  const { error, ...submit } = useAsyncAction(async () => {
    await kernel.call('sync.addRemote', { cwd, url })
    onEnd('origin')
  })
  return (
    <FormDialog
      size="md"
      title={t('addTitle')}
      description={t('addHint')}
      submitLabel={t('add')}
      submit={submit}
      onClose={() => onEnd()}
    >
      <TextField
        mono
        label={t('address')}
        error={error}
        placeholder="git@github.com:owner/name.git"
        value={url}
        onChange={setUrl}
      />
    </FormDialog>
  )
}

export function PickRemoteDialog({ branch, remotes, onEnd }: RemoteDialogProps & Destination): ReactNode {
  const [remote, setRemote] = useState((remotes.find(({ name }) => name === 'origin') ?? remotes[0]!).name)
  const submit = useAsyncAction(() => onEnd(remote))
  const options = remotes.map(({ name, url }) => ({ value: name, label: name, description: url }))
  return (
    <FormDialog
      size="md"
      title={t('remoteTitle', { branch })}
      submitLabel={t('publish')}
      submit={submit}
      onClose={() => onEnd()}
    >
      <RadioGroup label={t('remote')} value={remote} options={options} onChange={setRemote} />
    </FormDialog>
  )
}
