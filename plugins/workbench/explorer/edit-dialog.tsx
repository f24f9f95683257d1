import { type FocusEvent, type ReactNode, useState } from 'react'
import {
  Button,
  type Closable,
  ConfirmDialog,
  Dialog,
  Field,
  Form,
  splitPath,
  TextInput,
  useAsyncAction,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Tree } from './tree.ts'

export interface Edit {
  kind: 'file' | 'directory' | 'move' | 'trash'
  /** What is moved or trashed, or the start of a new path. */
  path: string
}

function selectName({ target }: FocusEvent<HTMLInputElement>): void {
  const start = target.value.lastIndexOf('/') + 1
  const dot = target.value.lastIndexOf('.')
  target.setSelectionRange(start, dot > start ? dot : target.value.length)
}

export function EditDialog({ tree, edit: { kind, path }, onClose }: Closable & { tree: Tree; edit: Edit }): ReactNode {
  const { kernel, actions } = useWindow()
  const { cwd } = tree
  const [text, setText] = useState(path)
  const submit = useAsyncAction(async () => {
    const to = text.trim()
    if (kind === 'file' || kind === 'directory') await kernel.call('files.create', { cwd, path: to, type: kind })
    else if (to !== path) await tree.move(path, to)
    onClose()
    tree.reveal(to)
    if (kind === 'file') actions.run('file.open', { path: to })
  })

  if (kind === 'trash') {
    const title = t('trashTitle', { name: splitPath(path).name })
    return (
      <ConfirmDialog
        danger
        title={title}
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
          <TextInput mono value={text} onFocus={selectName} onChange={({ target }) => setText(target.value)} />
        </Field>
        <Button type="submit" variant="primary" pending={submit.pending} disabled={!splitPath(text).name.trim()}>
          {t('confirm')}
        </Button>
      </Form>
    </Dialog>
  )
}
