import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { useStore } from 'zustand'
import { editorOptions, useMonaco, useSlot } from '#sdk/ui'
import css from './editor.module.css'
import type { Editors } from './editors.ts'
import { t } from './messages.ts'
import type { OpenFile } from './open-file.ts'

const WRAPPED = /\.(md|markdown|txt)$/i
/** More than the model is shown, so that it can be told that there is more. */
const MAX_SENT_CHARS = 10_000

export function CodeEditor({
  editors,
  file,
  model,
  visible,
}: {
  editors: Editors
  file: OpenFile
  model: editor.ITextModel
  visible: boolean
}): ReactNode {
  const monaco = useMonaco()
  const box = useRef<HTMLDivElement>(null)
  const addons = useSlot('editorAddon')
  const [shown, setShown] = useState<editor.IStandaloneCodeEditor>()
  const target = useStore(editors.state, (state) => (state.target?.path === file.place.path ? state.target : undefined))

  useEffect(() => {
    const { path } = file.place
    const wordWrap = WRAPPED.test(path) ? 'on' : 'off'
    const view = monaco.editor.create(box.current!, {
      ...editorOptions(),
      model,
      wordWrap,
      ariaLabel: t('editorOf', { path }),
    })
    view.restoreViewState(file.viewState)

    function shareSelection(): void {
      const range = view.getSelection()
      if (!range || editors.state.getState().front !== path) return
      // Whole lines end at the start of the next.
      const to = Math.max(range.endLineNumber - Number(range.endColumn === 1), range.startLineNumber)
      const text = model.getValueInRange(range).slice(0, MAX_SENT_CHARS)
      editors.state.setState({ selection: text ? { from: range.startLineNumber, to, text } : undefined })
    }

    view.onDidChangeCursorSelection(shareSelection)
    view.onDidFocusEditorText(shareSelection)
    shareSelection()
    setShown(view)
    return () => {
      file.keepView(view.saveViewState())
      view.dispose()
    }
  }, [monaco, editors, file, model])

  // A covered tab is out of the document, where it can be neither measured nor focused.
  useLayoutEffect(() => {
    if (!target || !visible || shown?.getModel() !== model) return
    editors.state.setState({ target: undefined })
    if (target.line) {
      shown.setPosition({ lineNumber: target.line, column: target.column ?? 1 })
      shown.layout()
      shown.revealLineInCenter(shown.getPosition()!.lineNumber, monaco.editor.ScrollType.Immediate)
    }
    if (!target.preview || target.line) shown.focus()
  }, [monaco, editors, model, shown, target, visible])

  return (
    <>
      <div ref={box} className={css.fill} />
      {shown?.getModel() === model &&
        addons.map(({ id, view: Addon }) => (
          <Addon key={id} place={file.place} editor={shown} isReloading={file.isReloading} />
        ))}
    </>
  )
}
