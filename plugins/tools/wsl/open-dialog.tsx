import { type ReactNode, useState } from 'react'
import {
  type Closable,
  Field,
  FormDialog,
  Notice,
  pathInAddress,
  Select,
  TextInput,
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

/** The distribution is usually right already, so the keyboard starts at the end of the path. */
function focusAtEnd(input: HTMLInputElement | null): void {
  input?.focus()
  input?.setSelectionRange(input.value.length, input.value.length)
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
      <Field label={t('folder')} hint={t('folderHint')}>
        <TextInput ref={focusAtEnd} mono value={folder} onChange={({ target }) => setFolder(target.value)} />
      </Field>
    </FormDialog>
  )
}
