import { type ReactNode, useState } from 'react'
import {
  Button,
  type Closable,
  ConfirmDialog,
  Dialog,
  Field,
  Form,
  splitPath,
  TextInput,
  unsavedFiles,
  useAsyncAction,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Tree } from './tree.ts'

export interface Edit {
  kind: 'file' | 'directory' | 'move' | 'trash'
  /** What is moved or trashed, or the start of a new path. */
  path: string
}

/** It takes the focus itself, as the dialog would select the whole path. */
function selectName(input: HTMLInputElement | null): void {
  if (!input) return
  const start = input.value.lastIndexOf('/') + 1
  const dot = input.value.lastIndexOf('.')
  input.focus()
  input.setSelectionRange(start, dot > start ? dot : input.value.length)
}

export function EditDialog({ tree, edit: { kind, path }, onClose }: Closable & { tree: Tree; edit: Edit }): ReactNode {
  const { kernel, actions } = useWindow()
  const { cwd } = tree
  const tabs = useWorkbench((state) => state.tabs)
  const [text, setText] = useState(path)
  const submit = useAsyncAction(async () => {
    const to = text.trim()
    if (kind === 'file' || kind === 'directory')
      tree.reveal(await kernel.call('files.create', { cwd, path: to, type: kind }))
    else if (to !== path) await tree.move(path, to)
    onClose()
    if (kind === 'file') actions.run('file.open', { path: to })
  })

  if (kind === 'trash') {
    const title = t('trashTitle', { name: splitPath(path).name })
    const unsaved = unsavedFiles(tabs).filter((file) => `${file}/`.startsWith(`${path}/`))
    return (
      <ConfirmDialog
        danger
        title={title}
        description={unsaved.length > 0 && t('unsaved', { files: unsaved.join(', ') })}
        confirmLabel={t('trash')}
        onConfirm={() => kernel.call('files.trash', { cwd, path })}
        onClose={onClose}
      />
    )
  }
  return (
    <Dialog size="sm" title={t(kind)} onClose={onClose}>
      <Form onSubmit={submit.run}>
        <Field label={t('path')} hint={t('pathHint')} error={submit.error}>
          <TextInput mono value={text} ref={selectName} onChange={({ target }) => setText(target.value)} />
        </Field>
        <Button type="submit" variant="primary" pending={submit.pending} disabled={!splitPath(text).name.trim()}>
          {t('confirm')}
        </Button>
      </Form>
    </Dialog>
  )
}
