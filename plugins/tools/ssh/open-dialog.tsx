import { Server } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { Button, Dialog, Field, Form, Notice, Stack, TextInput, useAsyncAction, useCall, useWindow } from '#sdk/ui'
import { t } from './messages.ts'

const MAX_SUGGESTED = 8

/** A whole address in the place of the host is taken as it is. */
function addressOf(host: string, folder: string): string {
  return /\/|:~/.test(host)
    ? host
    : `ssh://${host}${/^(\/|~)/.test(folder) ? folder.replace(/^~/, '/~') : `/~/${folder}`}`
}

export function OpenDialog({ onClose }: { onClose(this: void): void }): ReactNode {
  const { workbench } = useWindow()
  const formId = useId()
  const [host, setHost] = useState('')
  const [folder, setFolder] = useState('~/')
  const hosts = useCall('ssh.hosts', {}).value ?? []
  const suggested = hosts.filter((each) => hosts.includes(host) || each.includes(host.trim())).slice(0, MAX_SUGGESTED)

  const open = useAsyncAction(async () => {
    await workbench.openWorkspace(addressOf(host.trim(), folder.trim()))
    onClose()
  })

  const footer = (
    <>
      <Button onClick={onClose}>{t('cancel')}</Button>
      <Button variant="primary" type="submit" form={formId} pending={open.pending} disabled={!host.trim()}>
        {t('connect')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('open')} description={t('about')} onClose={onClose} footer={footer}>
      <Form id={formId} onSubmit={open.run}>
        <Field label={t('host')} hint={t('hostHint')}>
          <TextInput mono value={host} onChange={({ target }) => setHost(target.value)} />
        </Field>
        {suggested.length > 0 && (
          <Stack direction="row" gap={2} wrap role="group" aria-label={t('hosts')}>
            {suggested.map((each) => (
              <Button key={each} size="sm" icon={Server} onClick={() => setHost(each)}>
                {each}
              </Button>
            ))}
          </Stack>
        )}
        <Field label={t('folder')} hint={t('folderHint')}>
          <TextInput mono value={folder} onChange={({ target }) => setFolder(target.value)} />
        </Field>
        {open.error && <Notice tone="error">{open.error}</Notice>}
      </Form>
    </Dialog>
  )
}
