import type { TextChange } from '../workspace.ts'

const MAX_PATCH_CHARS = 100_000
/** Finding the shortest diff takes time that grows with the square of this. */
const MAX_EDIT_LENGTH = 1000

/** A change as a unified diff, cut with a note if it is very long. */
export async function patchOf(path: string, { before = '', after }: Omit<TextChange, 'version'>): Promise<string> {
  const { createPatch, FILE_HEADERS_ONLY } = await import('diff')
  const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH, headerOptions: FILE_HEADERS_ONLY }
  const patch = createPatch(path, before, after, undefined, undefined, options) ?? replacement(path, before, after)
  if (patch.length <= MAX_PATCH_CHARS) return patch
  const cut = patch.length - MAX_PATCH_CHARS
  return `${patch.slice(0, MAX_PATCH_CHARS).toWellFormed()}\n\\ ${cut} more characters of this change are not shown\n`
}

/** One hunk from the first line that differs to the last. */
function replacement(path: string, before: string, after: string): string {
  const [removed = [], added = []] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : []))
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
    removed.pop()
    added.pop()
  }
  let same = 0
  while (same < removed.length && removed[same] === added[same]) same++
  const range = ({ length }: string[]): string => `${length > same ? same + 1 : same},${length - same}`
  const marked = (sign: string, lines: string[]): string =>
    lines
      .slice(same)
      .map((line) => `${sign}${line}\n`)
      .join('')
  return `--- ${path}\n+++ ${path}\n@@ -${range(removed)} +${range(added)} @@\n${marked('-', removed)}${marked('+', added)}`
}
