import { diffLines } from 'diff'
import type { editor } from 'monaco-editor/editor.js'

const DIFF_TIMEOUT_MS = 100

/** Replaces only the lines that differ, so that the cursor, the scroll position and the undo history stay. */
export function replaceText(model: editor.ITextModel, text: string): void {
  const old = model.getValue()
  if (old === text) return
  const parts = diffLines(old, text, { timeout: DIFF_TIMEOUT_MS })
  const edits = parts ? [] : [{ from: 0, to: old.length, text }]
  let offset = 0
  for (const { added, removed, value } of parts ?? []) {
    if ((added || removed) && edits.at(-1)?.to !== offset) edits.push({ from: offset, to: offset, text: '' })
    if (added) edits.at(-1)!.text += value
    else offset += value.length
    if (removed) edits.at(-1)!.to = offset
  }
  const operations = edits.map(({ from, to, text: lines }) => {
    const [start, end] = [model.getPositionAt(from), model.getPositionAt(to)]
    const range = {
      startLineNumber: start.lineNumber,
      startColumn: start.column,
      endLineNumber: end.lineNumber,
      endColumn: end.column,
    }
    return { range, text: lines }
  })
  model.pushStackElement()
  model.pushEditOperations(null, operations, () => null)
  model.pushStackElement()
}
