import { CornerLeftUp, Folder } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import {
  Button,
  type Closable,
  Dialog,
  Field,
  Form,
  IconButton,
  Spinner,
  Stack,
  TextInput,
  useAsyncAction,
  useCall,
  useWorkbench,
} from '#sdk/ui'
import css from './folder-browser.module.css'
import { t } from './messages.ts'

/** Stands in for the native dialog in a browser, whose own picker cannot see the kernel's machine. */
export function FolderBrowser({
  onOpen,
  onClose,
}: Closable & { onOpen(this: void, path: string): Promise<void> }): ReactNode {
  const formId = useId()
  const [location, setLocation] = useState(useWorkbench(({ cwd }) => cwd))
  const [typed, setTyped] = useState<string>()
  const { value: listing, error } = useCall('workspaces.browse', { path: typed?.trim() || location })
  const path = typed ?? listing?.path ?? location ?? ''
  const parent = listing?.parent ?? (error && path.replace(/[^\\/]+$/, ''))

  const open = useAsyncAction(async () => {
    await onOpen(path.trim())
    onClose()
  })

  function visit(folder: string | undefined): void {
    setLocation(folder)
    setTyped(undefined)
    open.reset()
  }

  const footer = (
    <>
      <Button onClick={onClose}>{t('cancel')}</Button>
      <Button variant="primary" type="submit" form={formId} pending={open.pending} disabled={!path.trim()}>
        {t('confirm')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('open')} onClose={onClose} footer={footer}>
      <Form id={formId} onSubmit={open.run}>
        <Field
          label={t('path')}
          hint={t('pathHint')}
          error={open.error ?? (typed === undefined ? error?.message : undefined)}
        >
          <Stack direction="row" gap={2}>
            <TextInput mono value={path} onChange={({ target }) => setTyped(target.value)} />
            <IconButton
              variant="secondary"
              icon={CornerLeftUp}
              label={t('up')}
              disabled={!parent}
              onClick={() => visit(parent)}
            />
          </Stack>
        </Field>
      </Form>
      <section className={css.folders} aria-label={t('folders')}>
        {!listing && !error && <Spinner />}
        {listing?.folders.length === 0 && <p className={css.empty}>{t('empty')}</p>}
        {listing?.folders.map((folder) => (
          <button key={folder.path} type="button" className={css.folder} onClick={() => visit(folder.path)}>
            <Folder />
            {folder.name}
          </button>
        ))}
      </section>
    </Dialog>
  )
}
