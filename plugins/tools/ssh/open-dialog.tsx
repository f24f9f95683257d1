import { Server } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  Button,
  type Closable,
  FormDialog,
  pathInAddress,
  Stack,
  TextField,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'

const MAX_SUGGESTED = 8

/** A whole address in the place of the host is taken as it is. */
function addressOf(host: string, folder: string): string {
  return /\/|:~/.test(host) ? host : `ssh://${host}${pathInAddress(folder)}`
}

export function OpenDialog({ onClose }: Closable): ReactNode {
  const { workbench } = useWindow()
  const [host, setHost] = useState('')
  const [folder, setFolder] = useState('~/')
  const hosts = useCall('ssh.hosts', {}).value ?? []
  const suggested = hosts.filter((each) => hosts.includes(host) || each.includes(host.trim())).slice(0, MAX_SUGGESTED)

  const open = useAsyncAction(async () => {
    await workbench.openWorkspace(addressOf(host.trim(), folder.trim()))
    onClose()
  })

  return (
    <FormDialog
      size="md"
      title={t('open')}
      description={t('about')}
      submitLabel={t('connect')}
      submit={open}
      disabled={!host.trim()}
      onClose={onClose}
    >
      <TextField label={t('host')} hint={t('hostHint')} mono value={host} onChange={setHost} />
      {suggested.length > 0 && (
        <Stack direction="row" gap={2} wrap role="group" aria-label={t('hosts')}>
          {suggested.map((each) => (
            <Button key={each} size="sm" icon={Server} onClick={() => setHost(each)}>
              {each}
            </Button>
          ))}
        </Stack>
      )}
      <TextField label={t('folder')} hint={t('folderHint')} mono value={folder} onChange={setFolder} />
    </FormDialog>
  )
}
