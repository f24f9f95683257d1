import { type ReactNode, useState } from 'react'
import {
  type Closable,
  Field,
  FormDialog,
  Notice,
  pathInAddress,
  Select,
  TextField,
  useAsyncAction,
  useCall,
  useWindow,
} from '#sdk/ui'
import { SCHEME } from './address.ts'
import { t } from './messages.ts'

/** A whole address, or a path copied from Explorer, is taken as it is. */
function addressOf(distribution: string, folder: string): string {
  if (/^(wsl:|[\\/]{2})/i.test(folder)) return folder
  return SCHEME + distribution + pathInAddress(folder)
}

export function OpenDialog({ onClose }: Closable): ReactNode {
  const { workbench } = useWindow()
  const { value: names, error } = useCall('wsl.distributions', {})
  const [picked, setPicked] = useState<string>()
  const [folder, setFolder] = useState('~/')
  const distribution = picked ?? names?.[0]

  const open = useAsyncAction(async () => {
    await workbench.openWorkspace(addressOf(distribution!, folder.trim()))
    onClose()
  })

  return (
    <FormDialog
      size="md"
      title={t('open')}
      description={t('about')}
      submitLabel={t('submit')}
      submit={open}
      disabled={!distribution}
      onClose={onClose}
    >
      {error || names?.length === 0 ? (
        <Notice tone="warning" title={t('none')}>
          {error?.message ?? t('none.hint')}
        </Notice>
      ) : (
        <Field label={t('distribution')}>
          <Select
            label={t('distribution')}
            placeholder={t('looking')}
            value={distribution}
            options={(names ?? []).map((value) => ({ value, label: value }))}
            onChange={setPicked}
          />
        </Field>
      )}
      <TextField label={t('folder')} hint={t('folderHint')} mono value={folder} onChange={setFolder} />
    </FormDialog>
  )
}
