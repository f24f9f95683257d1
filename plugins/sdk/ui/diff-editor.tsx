import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { defineMessages } from '../shared/labels.ts'
import { NoteLayer } from './diff-editor-notes.tsx'
import type { DiffNotes } from './diff-notes.tsx'
import css from './file-diff.module.css'
import { createModel, editorOptions, useMonaco } from './monaco.ts'

const t = defineMessages({ before: '{{path}} before', after: '{{path}} after' })

const BAR_HEIGHT = 30

/** Controls that sit above a line of the newer text. Lines count from 1. */
export interface DiffBar {
  key: string
  line: number
  content: ReactNode
}

interface DiffEditorProps {
  path: string
  before: string
  after: string
  bars: DiffBar[]
  notes: DiffNotes
  onView(this: void, view?: editor.IStandaloneDiffEditor): void
}

export function DiffEditor({ path, before, after, bars, notes, onView }: DiffEditorProps): ReactNode {
  const monaco = useMonaco()
  const host = useRef<HTMLDivElement>(null)
  const first = useRef({ before, after })
  const [view, setView] = useState<editor.IStandaloneDiffEditor>()
  const [barLayer] = useState(() => Object.assign(document.createElement('div'), { className: css.layer }))

  useEffect(() => {
    const created = monaco.editor.createDiffEditor(host.current!, {
      ...editorOptions(),
      readOnly: true,
      ignoreTrimWhitespace: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
      stickyScroll: { enabled: false },
      // Beside the chat there is little room, and a line's end must not be out of sight.
      diffWordWrap: 'on',
      wrappingIndent: 'indent',
      glyphMargin: false,
      folding: false,
      lineNumbersMinChars: 4,
      lineDecorationsWidth: 18,
    })
    keepNamed(created.getOriginalEditor(), t('before', { path }))
    keepNamed(created.getModifiedEditor(), t('after', { path }))
    keepWrapping(created.getOriginalEditor())
    const original = createModel(monaco, path, first.current.before)
    const modified = createModel(monaco, path, first.current.after)
    created.setModel({ original, modified })
    // A deleted file's only change lies below all its old lines.
    if (first.current.after) created.revealFirstDiff()
    // Monaco hides a view zone from the keyboard and from screen readers, so the bars float over empty zones.
    created
      .getModifiedEditor()
      .addOverlayWidget({ getId: () => 'bars', getDomNode: () => barLayer, getPosition: () => null })
    setView(created)
    onView(created)
    return () => {
      onView(undefined)
      created.setModel(null)
      for (const part of [created, original, modified]) part.dispose()
    }
  }, [monaco, path, barLayer, onView])

  // Before the bars' effects, which place them in the new text.
  useLayoutEffect(() => {
    const models = view?.getModel()
    if (!models) return
    replaceText(models.original, before)
    replaceText(models.modified, after)
  }, [view, before, after])

  return (
    <div className={css.frame}>
      <div ref={host} className={css.editor}>
        {view &&
          createPortal(
            bars.map(({ key, ...bar }) => <Bar key={key} {...bar} code={view.getModifiedEditor()} text={after} />),
            barLayer,
          )}
      </div>
      {view && notes.add && <NoteLayer view={view} notes={notes} />}
    </div>
  )
}

/** The diff editor blanks the names of its two sides whenever it hands them options, as on a change of width. */
function keepNamed(side: editor.ICodeEditor, ariaLabel: string): void {
  function rename(): void {
    if (side.getRawOptions().ariaLabel !== ariaLabel) side.updateOptions({ ariaLabel })
  }
  side.onDidChangeConfiguration(rename)
  rename()
}

/** In one column, the diff editor switches the older side's wrapping off twice. Side by side, it switches one back on. */
function keepWrapping(older: editor.ICodeEditor): void {
  older.onDidChangeConfiguration(() => {
    const { wordWrapOverride1, wordWrapOverride2 } = older.getRawOptions()
    if (wordWrapOverride1 === 'on' && wordWrapOverride2 === 'off') older.updateOptions({ wordWrapOverride2: 'inherit' })
  })
}

/** Edits only from the first difference to the last, which keeps the scroll position and the cursor. */
function replaceText(model: editor.ITextModel, text: string): void {
  const [old, lines] = [model.getLinesContent(), text.split('\n')]
  if (old.join('\n') === text) return
  const shared = Math.min(old.length, lines.length) - 1
  let [head, tail] = [0, 0]
  while (head < shared && old[head] === lines[head]) head++
  while (head + tail < shared && old.at(-1 - tail) === lines.at(-1 - tail)) tail++
  const endLineNumber = old.length - tail
  const range = {
    startLineNumber: head + 1,
    startColumn: 1,
    endLineNumber,
    endColumn: model.getLineMaxColumn(endLineNumber),
  }
  model.applyEdits([{ range, text: lines.slice(head, lines.length - tail).join('\n') }])
}

/** It is placed anew whenever `text`, which the editor holds, has changed. */
function Bar({
  line,
  content,
  code,
  text,
}: Omit<DiffBar, 'key'> & { code: editor.ICodeEditor; text: string }): ReactNode {
  const node = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const { style } = node.current!
    let zone = ''
    code.changeViewZones((zones) => {
      zone = zones.addZone({
        afterLineNumber: line - 1,
        // Above the removed lines, which are a zone too.
        ordinal: -1,
        heightInPx: BAR_HEIGHT,
        domNode: document.createElement('div'),
        onDomNodeTop: (top) => Object.assign(style, { top: `${top}px`, left: `${code.getLayoutInfo().contentLeft}px` }),
      })
    })
    return () => code.changeViewZones((zones) => zones.removeZone(zone))
  }, [code, line, text])

  function reveal(): void {
    const { offsetTop } = node.current!
    if (offsetTop >= 0 && offsetTop + BAR_HEIGHT <= code.getLayoutInfo().height) return
    code.setScrollTop(line > 1 ? code.getBottomForLineNumber(line - 1) - 2 * BAR_HEIGHT : 0)
  }

  return (
    <div ref={node} className={css.bar} style={{ height: BAR_HEIGHT }} onFocus={reveal}>
      {content}
    </div>
  )
}
