import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useRef, useState } from 'react'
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
}: {
  editors: Editors
  file: OpenFile
  model: editor.ITextModel
}): ReactNode {
  const monaco = useMonaco()
  const box = useRef<HTMLDivElement>(null)
  const addons = useSlot('editorAddon')
  const [shown, setShown] = useState<editor.IStandaloneCodeEditor>()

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

    function goToTarget(): void {
      const { target } = editors.state.getState()
      if (target?.path !== path) return
      editors.state.setState({ target: undefined })
      if (target.line) {
        view.setPosition({ lineNumber: target.line, column: target.column ?? 1 })
        view.layout()
        view.revealLineInCenter(view.getPosition()!.lineNumber, monaco.editor.ScrollType.Immediate)
      }
      if (!target.preview || target.line) view.focus()
    }

    view.onDidChangeCursorSelection(shareSelection)
    view.onDidFocusEditorText(shareSelection)
    const unsubscribe = editors.state.subscribe(goToTarget)
    goToTarget()
    shareSelection()
    setShown(view)
    return () => {
      unsubscribe()
      file.keepView(view.saveViewState())
      view.dispose()
    }
  }, [monaco, editors, file, model])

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
