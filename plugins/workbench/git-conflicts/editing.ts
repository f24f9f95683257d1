// What the editor does with conflicts.
import type { editor, IRange } from 'monaco-editor/editor.js'
import css from './conflicts.module.css'
import { type Choice, type Conflict, findConflicts, resolution } from './markers.ts'

const lineRange = (from: number, to: number): IRange => ({
  startLineNumber: from,
  startColumn: 1,
  endLineNumber: to,
  endColumn: 1,
})

export function conflictsIn(view: editor.ICodeEditor): Conflict[] {
  return findConflicts(view.getModel()?.getLinesContent() ?? [])
}

/** The one that has the line, or else the next, or else the last. */
export function indexAt(conflicts: Conflict[], line: number): number {
  const index = conflicts.findIndex(({ end }) => end >= line)
  return index < 0 ? conflicts.length - 1 : index
}

export function reveal(view: editor.ICodeEditor, { start, end }: Conflict): void {
  view.setPosition({ lineNumber: start, column: 1 })
  view.revealRangeInCenterIfOutsideViewport(lineRange(Math.max(start - 1, 1), end))
}

/** To the next conflict or the one before, round the ends. */
export function move(view: editor.ICodeEditor, by: 1 | -1): void {
  const conflicts = conflictsIn(view)
  const line = view.getPosition()?.lineNumber ?? 1
  const target =
    by > 0
      ? (conflicts.find(({ start }) => start > line) ?? conflicts[0])
      : (conflicts.findLast(({ end }) => end < line) ?? conflicts.at(-1))
  if (target) reveal(view, target)
  view.focus()
}

/** Resolves the conflict at a line, as one step of undo, and goes to the next. */
export function take(view: editor.ICodeEditor, choice: Choice, line = view.getPosition()?.lineNumber ?? 1): void {
  const model = view.getModel()!
  const conflicts = conflictsIn(view)
  const conflict = conflicts[indexAt(conflicts, line)]
  if (!conflict) return
  const text = resolution(model.getLinesContent(), conflict, choice)
    .map((each) => `${each}\n`)
    .join('')
  view.pushUndoStop()
  view.executeEdits('conflicts', [{ range: model.validateRange(lineRange(conflict.start, conflict.end + 1)), text }])
  view.pushUndoStop()
  const left = conflictsIn(view)
  const next = left.find(({ start }) => start >= conflict.start) ?? left[0]
  if (next) reveal(view, next)
  view.focus()
}

export function decorationsOf(conflicts: Conflict[]): editor.IModelDeltaDecoration[] {
  const tint = (from: number, to: number, className?: string): editor.IModelDeltaDecoration[] =>
    from > to ? [] : [{ range: lineRange(from, to), options: { isWholeLine: true, className } }]
  return conflicts.flatMap(({ start, base, middle, end }) => [
    ...tint(start, (base ?? middle) - 1, css.ours),
    ...tint(base ?? middle, middle, css.base),
    ...tint(middle + 1, end, css.theirs),
  ])
}
