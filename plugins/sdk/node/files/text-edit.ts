// Matching ignores the difference between CRLF and LF. Replacing touches only the characters that differ.
import { BridleError } from '../../errors.ts'
import type { TextEdit } from '../../workspace.ts'
import { describeNearestMatch } from './nearest-match.ts'

/** A range of the LF form of a text, and what goes in its place. */
interface Splice {
  start: number
  end: number
  insert: string
}

function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n')
}

export function applyEdit(text: string, edit: TextEdit, path: string): string {
  const [plain, search, replacement] = [toLf(text), toLf(edit.oldString), toLf(edit.newString)]
  if (search === '' && plain !== '')
    throw new BridleError('FS_BAD_EDIT', 'The text to replace is empty. Give the text to find.')
  if (search === replacement)
    throw new BridleError('FS_BAD_EDIT', 'The old and the new text are the same, so there is nothing to change.')
  if (search === '') return edit.newString

  const starts = occurrences(plain, search, edit.replaceAll ? search.length : 1)
  if (starts.length === 0) {
    throw new BridleError(
      'FS_NO_MATCH',
      `The text to replace is not in ${path}. ${describeNearestMatch(plain, search)}`,
    )
  }
  if (starts.length > 1 && !edit.replaceAll) {
    const lines = starts.slice(0, 5).map((start) => plain.slice(0, start).split('\n').length)
    throw new BridleError(
      'FS_AMBIGUOUS',
      `The text to replace occurs ${starts.length} times in ${path} (lines ${lines.join(', ')}${starts.length > 5 ? ', …' : ''}). Include more of its surroundings, or replace all.`,
    )
  }
  const { start, end, insert } = difference(search, replacement)
  return applySplices(
    text,
    starts.map((at) => ({ start: at + start, end: at + end, insert })),
  )
}

/** New content with the line endings of the old, unless it brings carriage returns of its own. */
export function rewrite(text: string, content: string): string {
  return content.includes('\r') ? content : applySplices(text, [difference(toLf(text), content)])
}

function occurrences(text: string, search: string, stride: number): number[] {
  const starts: number[] = []
  for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, at + stride)) starts.push(at)
  return starts
}

function difference(before: string, after: string): Splice {
  const shorter = Math.min(before.length, after.length)
  let head = 0
  while (head < shorter && before[head] === after[head]) head++
  let tail = 0
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  return { start: head, end: before.length - tail, insert: after.slice(head, after.length - tail) }
}

function applySplices(text: string, splices: Splice[]): string {
  const parts: string[] = []
  let position = 0
  let plainPosition = 0
  let nextBreak = text.indexOf('\n')

  function takeUpTo(plainEnd: number): string {
    const from = position
    for (; plainPosition < plainEnd; plainPosition++) position += text.startsWith('\r\n', position) ? 2 : 1
    return text.slice(from, position)
  }

  function endingOfCurrentLine(): string {
    if (nextBreak >= 0 && nextBreak < position) nextBreak = text.indexOf('\n', position)
    return text[(nextBreak >= 0 ? nextBreak : lastBreak) - 1] === '\r' ? '\r\n' : '\n'
  }

  const lastBreak = text.lastIndexOf('\n')
  for (const { start, end, insert } of splices) {
    parts.push(takeUpTo(start))
    const usual = endingOfCurrentLine()
    const replacedEndings = takeUpTo(end).match(/\r?\n/g) ?? []
    let index = 0
    parts.push(insert.replaceAll('\n', () => replacedEndings[index++] ?? usual))
  }
  return parts.join('') + text.slice(position)
}
