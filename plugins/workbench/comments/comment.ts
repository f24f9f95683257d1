import type { DiffNote } from '#sdk/window/slots'

export interface Comment extends DiffNote {
  text: string
}

export const MAX_COMMENTS = 200

export function placeOf({ path, line, endLine }: DiffNote): string {
  return `${path}:${line}${endLine > line ? `-${endLine}` : ''}`
}

/** As a reviewer would read them: file by file, from the top. */
export function inOrder(comments: readonly Comment[]): Comment[] {
  return comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
}
