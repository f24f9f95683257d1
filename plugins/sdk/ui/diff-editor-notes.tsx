// Notes in Monaco's diff view. They float over empty zones, outside the editor, which would take their keys.
import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { defineMessages } from '../shared/labels.ts'
import type { DiffNote } from '../window/slots.ts'
import { type DiffNotes, type PlacedNote, PlusButton } from './diff-notes.tsx'
import css from './file-diff.module.css'
import { useMonaco } from './monaco.ts'

const t = defineMessages({ comment: 'Comment on the selected lines' })

type View = editor.IStandaloneDiffEditor
type Side = DiffNote['side']

const editorOf = (view: View, side: Side): editor.IStandaloneCodeEditor =>
  side === 'before' ? view.getOriginalEditor() : view.getModifiedEditor()

function selectedLines(code: editor.ICodeEditor): [number, number] {
  const { startLineNumber, endLineNumber, endColumn } = code.getSelection()!
  return [startLineNumber, endColumn === 1 && endLineNumber > startLineNumber ? endLineNumber - 1 : endLineNumber]
}

export function commentOnSelection(view: View, { add }: DiffNotes, side?: Side): void {
  const [before, after] = [view.getOriginalEditor(), view.getModifiedEditor()]
  const isOld =
    !after.getModel()!.getValueLength() || (!before.getSelection()!.isEmpty() && after.getSelection()!.isEmpty())
  const chosen = side ?? (isOld ? 'before' : 'after')
  add!(chosen, ...selectedLines(editorOf(view, chosen)))
}

/** The line of the newer text under which a line of the older one shows. */
function lineBeside(view: View, old: number): number {
  const change = view
    .getLineChanges()
    ?.findLast((each) => each.originalStartLineNumber + (each.originalEndLineNumber ? 0 : 1) <= old)
  if (!change) return old
  const { originalStartLineNumber, originalEndLineNumber, modifiedStartLineNumber, modifiedEndLineNumber } = change
  const below = Math.max(0, old - (originalEndLineNumber || originalStartLineNumber))
  return (modifiedEndLineNumber || modifiedStartLineNumber) + below
}

interface Pointed {
  side: Side
  line: number
  top: number
  left: number
}

/** In one column, the removed lines are drawn in the newer text, and only their numbers are the older one's. */
function pointedAt(view: View, { clientX, clientY }: MouseEvent): Pointed | undefined {
  const frame = view.getContainerDomNode().getBoundingClientRect()
  const boxOf = (side: Side): DOMRect => editorOf(view, side).getContainerDomNode().getBoundingClientRect()
  const isOneColumn = boxOf('before').width < boxOf('after').width / 3
  const sides: Side[] = isOneColumn ? ['after', 'before'] : [clientX < boxOf('after').left ? 'before' : 'after']
  for (const side of sides) {
    const code = editorOf(view, side)
    const y = clientY - frame.top + code.getScrollTop()
    for (const { startLineNumber, endLineNumber } of code.getVisibleRanges()) {
      for (let line = startLineNumber; line <= endLineNumber; line++) {
        const top = code.getTopForLineNumber(line)
        if (y >= top && y < code.getBottomForLineNumber(line))
          return { side, line, top: top - code.getScrollTop(), left: isOneColumn ? 0 : boxOf(side).left - frame.left }
      }
    }
  }
  return undefined
}

export function NoteLayer({ view, notes }: { view: View; notes: DiffNotes }): ReactNode {
  const monaco = useMonaco()
  const [pointed, setPointed] = useState<Pointed>()
  const [layouts, setLayouts] = useState(0)
  const onKeys = useEffectEvent((side: Side) => commentOnSelection(view, notes, side))

  useEffect(() => {
    const frame = view.getContainerDomNode().parentElement!
    const listening = new AbortController()
    const { signal } = listening
    frame.addEventListener('mousemove', (event) => event.buttons || setPointed(pointedAt(view, event)), { signal })
    frame.addEventListener('mouseleave', () => setPointed(undefined), { signal })
    const { KeyMod, KeyCode } = monaco
    const parts = [
      view.getModifiedEditor().onDidScrollChange(() => setPointed(undefined)),
      view.onDidUpdateDiff(() => setLayouts((count) => count + 1)),
      ...(['before', 'after'] as const).map((side) =>
        editorOf(view, side).addAction({
          id: 'comment',
          label: t('comment'),
          keybindings: [KeyMod.CtrlCmd | KeyCode.Enter],
          contextMenuGroupId: 'navigation',
          run: () => onKeys(side),
        }),
      ),
    ]
    return () => {
      listening.abort()
      for (const part of parts) part.dispose()
    }
  }, [monaco, view])

  function add({ side, line }: Pointed): void {
    const [from, to] = selectedLines(editorOf(view, side))
    const isSelected = from <= line && line <= to
    notes.add!(side, isSelected ? from : line, isSelected ? to : line)
  }

  return (
    <>
      {pointed && (
        <div className={css.plus} style={{ top: pointed.top, left: pointed.left }}>
          <PlusButton line={pointed.line} onClick={() => add(pointed)} />
        </div>
      )}
      {notes.placed.map((note) => (
        <Note key={note.id} view={view} note={note} layouts={layouts} />
      ))}
    </>
  )
}

/** It is placed anew whenever the diff has been worked out again, which `layouts` counts. */
function Note({ view, note, layouts }: { view: View; note: PlacedNote; layouts: number }): ReactNode {
  const node = useRef<HTMLDivElement>(null)
  const { side, line, content } = note
  const code = view.getModifiedEditor()

  function reveal(): void {
    const { offsetHeight } = node.current!
    const top = code.getBottomForLineNumber(side === 'before' ? lineBeside(view, line) : line)
    const { height } = code.getLayoutInfo()
    if (top < code.getScrollTop() || top + offsetHeight > code.getScrollTop() + height)
      code.setScrollTop(top - height / 2)
  }

  useLayoutEffect(() => {
    const element = node.current!
    const zone: editor.IViewZone = {
      afterLineNumber: side === 'before' ? lineBeside(view, line) : line,
      // Below the removed lines if it is about them, and else above them and the next change's bar.
      ordinal: side === 'before' ? 100_000 : -2,
      heightInPx: element.offsetHeight,
      domNode: document.createElement('div'),
      onDomNodeTop(top) {
        const left = code.getContainerDomNode().offsetLeft + code.getLayoutInfo().contentLeft
        Object.assign(element.style, { top: `${top}px`, left: `${left}px` })
      },
    }
    let id = ''
    code.changeViewZones((zones) => (id = zones.addZone(zone)))
    const sizes = new ResizeObserver(() => {
      zone.heightInPx = element.offsetHeight
      code.changeViewZones((zones) => zones.layoutZone(id))
    })
    sizes.observe(element)
    return () => {
      sizes.disconnect()
      code.changeViewZones((zones) => zones.removeZone(id))
    }
  }, [view, code, side, line, layouts])

  return (
    <div
      ref={node}
      className={css.note}
      onFocus={reveal}
      onWheel={({ deltaY }) => code.setScrollTop(code.getScrollTop() + deltaY)}
    >
      {content}
    </div>
  )
}
