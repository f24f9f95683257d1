import { FileQuestion } from 'lucide-react'
import type { editor } from 'monaco-editor/editor.js'
import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { type FilePlace, MAX_EDITED_BYTES } from '#sdk'
import {
  Button,
  EmptyState,
  LoadState,
  type MainViewProps,
  Notice,
  SegmentedControl,
  type SlotEntry,
  Spinner,
  useEventValue,
  useFeed,
  useSlot,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { CodeEditor } from './code-editor.tsx'
import { ConflictNotice } from './conflict.tsx'
import css from './editor.module.css'
import type { Editors } from './editors.ts'
import { EncodingMenu, UnsureEncodingNotice } from './encoding-menu.tsx'
import { t } from './messages.ts'
import type { OpenFile } from './open-file.ts'

type Preview = SlotEntry<'filePreview'>

export function FileView({ editors, ...tab }: MainViewProps & { editors: Editors }): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)!
  const path = tab.params.path as string
  const preview = useSlot('filePreview').find(({ matches }) => matches.test(path))
  if (preview && !preview.hasSource) return <BytesView place={{ cwd, path }} preview={preview} />
  return <TextView editors={editors} preview={preview} {...tab} />
}

function BytesView({ place, preview }: { place: FilePlace; preview: Preview }): ReactNode {
  const { value: version, error } = useFeed('files.version', place)
  if (version === null) return <Unshown kind="missing" path={place.path} />
  return version ? <preview.view {...place} version={version} text="" /> : <LoadState error={error} />
}

function TextView({
  editors,
  preview,
  tabId,
  params,
  visible,
}: MainViewProps & { editors: Editors; preview?: Preview }): ReactNode {
  const { workbench } = useWindow()
  const path = params.path as string
  const file = editors.file(path)
  const { disk, model, conflict, error } = useStore(file.state)
  const failure = error && (
    <Notice banner tone="error">
      {error}
    </Notice>
  )
  if (!model) return failure || (disk && disk.kind !== 'text' ? <Unshown kind={disk.kind} path={path} /> : <Spinner />)

  const shown = preview && (params.rendered ?? preview.editorName) ? 'rendered' : 'source'
  return (
    <>
      <div className={css.bar}>
        <span className={css.path}>{path}</span>
        <EncodingMenu file={file} />
        {preview && (
          <SegmentedControl
            size="sm"
            label={t('showAs')}
            value={shown}
            options={(['source', 'rendered'] as const).map((value) => ({
              value,
              label: (value === 'rendered' && preview.editorName?.()) || t(value),
            }))}
            onChange={(value) => workbench.update(tabId, { params: { path, rendered: value === 'rendered' } })}
          />
        )}
      </div>
      {failure}
      {preview && shown === 'rendered' ? (
        <Rendered preview={preview} file={file} model={model} />
      ) : (
        <CodeEditor editors={editors} file={file} model={model} visible={visible} />
      )}
      {conflict ? <ConflictNotice editors={editors} file={file} /> : <UnsureEncodingNotice file={file} />}
    </>
  )
}

function Rendered({ preview, file, model }: { preview: Preview; file: OpenFile; model: editor.ITextModel }): ReactNode {
  const text = useEventValue(
    (changed) => model.onDidChangeContent(changed),
    () => (model.isDisposed() ? '' : model.getValue()),
  )
  return <preview.view {...file.place} text={text} edit={file.edit} />
}

function Unshown({ kind, path }: { kind: 'missing' | 'binary' | 'too-large'; path: string }): ReactNode {
  const { actions } = useWindow()
  const reveal = kind !== 'missing' && actions.has('file.reveal') && (
    <Button onClick={() => actions.run('file.reveal', { path })}>{t('reveal')}</Button>
  )
  return (
    <EmptyState
      icon={FileQuestion}
      title={t(kind, { size: MAX_EDITED_BYTES / 2 ** 20 })}
      description={t(kind === 'missing' ? 'missingHint' : 'unshownHint', { path })}
      action={reveal}
    />
  )
}
