import type { editor, IPosition, IRange } from 'monaco-editor/editor.js'
import type { Disposer } from '#sdk'
import type { EditorAddonProps, SelectionSource } from '#sdk/ui'
import css from './lock.module.css'
import { t } from './messages.ts'
import { CONTEXT_CHARS, locate, MAX_PASSAGE_CHARS, type Passage } from './passage.ts'

/** What Monaco shows its own read-only hint with. */
interface Hints extends editor.IEditorContribution {
  showMessage(text: string, position: IPosition): void
}

export class TextSelectionSource implements SelectionSource<Passage, string> {
  readonly kind = 'text'
  /** Where the passage begins now. Absent while the text does not have it. */
  private start?: number
  private selected?: { text: string; start: number; version: number }
  private release?: Disposer
  private readonly model: editor.ITextModel

  constructor(
    private readonly view: editor.IStandaloneCodeEditor,
    private readonly isReloading: EditorAddonProps['isReloading'],
  ) {
    this.model = view.getModel()!
  }

  select(): Passage {
    const range = this.view.getSelection()!
    const text = this.model.getValueInRange(range)
    if (!text) throw new Error(t('select'))
    if (text.length > MAX_PASSAGE_CHARS) throw new Error(t('tooLong', { limit: MAX_PASSAGE_CHARS.toLocaleString() }))
    const start = this.model.getOffsetAt(range.getStartPosition())
    const end = start + text.length
    const whole = this.model.getValue()
    this.selected = { text, start, version: this.model.getVersionId() }
    const before = whole.slice(Math.max(0, start - CONTEXT_CHARS), start)
    return { before, text, after: whole.slice(end, end + CONTEXT_CHARS) }
  }

  hold(passage: Passage): Disposer {
    const { view, model, selected } = this
    const { length } = passage.text
    const marks = view.createDecorationsCollection()
    const options = { className: css.locked, linesDecorationsClassName: css.margin }
    let reverting = false
    const overlaps = (from: number, to: number): boolean =>
      this.start !== undefined && from < this.start + length && to > this.start

    // With the cursor inside, typing is refused before it happens, which an input method needs.
    const guardCursor = (): void => {
      const readOnly = (view.getSelections() ?? []).some((each) =>
        overlaps(model.getOffsetAt(each.getStartPosition()), model.getOffsetAt(each.getEndPosition())),
      )
      view.updateOptions({ readOnly, readOnlyMessage: { value: t('locked') } })
    }
    const moveTo = (start: number | undefined): void => {
      this.start = start
      marks.set(start === undefined ? [] : [{ range: this.rangeOf(start, length), options }])
      guardCursor()
    }
    const follow = ({ changes, isUndoing }: editor.IModelContentChangedEvent): void => {
      const { start } = this
      if (reverting) return
      if (
        start !== undefined &&
        !changes.some((each) => overlaps(each.rangeOffset, each.rangeOffset + each.rangeLength))
      ) {
        const earlier = changes.filter(({ rangeOffset }) => rangeOffset <= start)
        return moveTo(earlier.reduce((sum, { text, rangeLength }) => sum + text.length - rangeLength, start))
      }
      if (start === undefined || this.isReloading()) return moveTo(locate(model.getValue(), passage))
      // What reaches in from outside, such as Backspace, Replace All or Undo, is taken back once it is complete.
      reverting = true
      queueMicrotask(() => {
        void (isUndoing ? model.redo() : model.undo())
        reverting = false
        moveTo(this.isIntact(passage) ? start : locate(model.getValue(), passage))
        view.getContribution<Hints>('editor.contrib.messageController')?.showMessage(t('locked'), view.getPosition()!)
      })
    }

    const justSelected = selected?.text === passage.text && selected.version === model.getVersionId()
    if (justSelected) view.setPosition(model.getPositionAt(selected.start + length))
    model.pushStackElement()
    moveTo(justSelected ? selected.start : locate(model.getValue(), passage))
    this.selected = undefined
    const listeners = [view.onDidChangeModelContent(follow), view.onDidChangeCursorSelection(guardCursor)]
    return (this.release = () => {
      for (const listener of listeners) listener.dispose()
      marks.clear()
      view.updateOptions({ readOnly: false })
    })
  }

  isIntact({ text }: Passage): boolean {
    return this.start !== undefined && this.model.getValueInRange(this.rangeOf(this.start, text.length)) === text
  }

  apply(passage: Passage, text: string): void {
    const { model } = this
    this.release?.()
    const start = this.isIntact(passage) ? this.start : locate(model.getValue(), passage)
    if (start === undefined) throw new Error(t('changed'))
    model.pushStackElement()
    model.pushEditOperations(null, [{ range: this.rangeOf(start, passage.text.length), text }], () => null)
    model.pushStackElement()
  }

  focus(): void {
    this.view.focus()
  }

  private rangeOf(start: number, length: number): IRange {
    const [from, to] = [this.model.getPositionAt(start), this.model.getPositionAt(start + length)]
    return {
      startLineNumber: from.lineNumber,
      startColumn: from.column,
      endLineNumber: to.lineNumber,
      endColumn: to.column,
    }
  }
}
