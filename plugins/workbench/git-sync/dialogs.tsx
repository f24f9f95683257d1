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

export function AddressDialog({
  cwd,
  remotes,
  onEnd,
}: RemoteDialogProps & Pick<Destination, 'remotes'> & { cwd: string }): ReactNode {
  const { kernel } = useWindow()
  const [remote, setRemote] = useState(usualOf(remotes))
  const [typed, setTyped] = useState<string>()
  const present = remotes.find(({ name }) => name === remote)!.url
  const { error, ...submit } = useAsyncAction(async () => {
    await kernel.call('sync.setAddress', { cwd, remote, url: typed ?? present })
    onEnd(remote)
  })
  const options = remotes.map(({ name }) => ({ value: name, label: name }))
  return (
    <FormDialog
      size="md"
      title={t('changeAddress')}
      submitLabel={t('save')}
      disabled={(typed ?? present) === present}
      submit={submit}
      onClose={() => onEnd()}
    >
      {remotes.length > 1 && (
        <RadioGroup
          label={t('remote')}
          value={remote}
          options={options}
          onChange={(name) => (setRemote(name), setTyped(undefined))}
        />
      )}
      <TextField mono label={t('address')} error={error} value={typed ?? present} onChange={setTyped} />
    </FormDialog>
  )
}

function usualOf(remotes: Destination['remotes']): string {
  return (remotes.find(({ name }) => name === 'origin') ?? remotes[0]!).name
}

export function PickRemoteDialog({ branch, remotes, onEnd }: RemoteDialogProps & Destination): ReactNode {
  const [remote, setRemote] = useState(usualOf(remotes))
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
