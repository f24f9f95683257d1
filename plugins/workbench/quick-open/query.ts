import { type ActionArguments, placeOfAddress } from '#sdk/ui'

const POSITION = /(?:[:：](\d*)(?:[:：](\d*)|-\d+)?[:：]?|#L(\d+)(?:-L?\d+)?|\((\d+), ?(\d+)\))$/

/** A name or a path as it is typed, or pasted from a compiler's message, a file manager or a `file:` link. */
export function placeOfQuery(typed: string): ActionArguments['file.open'] {
  const text = typed.replace(/^(["'`])(.*)\1$/, '$2')
  const [position = '', line, column, anchor, row, cell] = POSITION.exec(text) ?? []
  const path = text.slice(0, text.length - position.length)
  return {
    path: (path.startsWith('file://') && placeOfAddress(path)?.path) || path,
    line: Number(line ?? anchor ?? row) || undefined,
    column: Number(column ?? cell) || undefined,
  }
}
