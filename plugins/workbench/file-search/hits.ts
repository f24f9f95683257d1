import { createHash } from 'node:crypto'
import type { Workspace } from '#sdk'
import { type FoundText, searchText } from '#sdk/node'
import { createFileFilter } from './file-filter.ts'
import { BREAK, CLOSE, flagsOf, MAX_HITS, OPEN, type Query, THEN } from './query.ts'

const CONTEXT_CHARS = { before: 16, after: 200 }
const MATCH = new RegExp(`${OPEN}([^${THEN}]*)${THEN}([^${CLOSE}]*)${CLOSE}`, 'g')

export interface Hit {
  path: string
  line: number
  column: number
  before: string
  match: string
  replacement: string
  /** With the later matches as they would be. */
  after: string
  /** Its place in a document, or the encoding in which it was found if that is not the guessed one. */
  note?: string
}

/** A matching line as it is, and as it would be. */
export interface LineChange {
  path: string
  line: number
  from: string
  to: string
  encoding?: string
}

/** The end of a text, from the start of a word where there is one. */
function lastWords(text: string): string {
  return text
    .slice(-CONTEXT_CHARS.before - 1)
    .replace(/^(\w*\s+|.)/s, '')
    .toWellFormed()
}

function partsOf({ file, row }: FoundText): { path: string; line: number; byte: number; text: string } {
  const [, line, byte, text = ''] = /^(\d+):(\d+):(.*)/s.exec(row) ?? []
  return { path: file.replace(/^\.\//, ''), line: Number(line), byte: Number(byte), text: text.replace(/\r$/, '') }
}

export function toHit(found: FoundText, isReplacing: boolean): Hit {
  const { path, line, byte, text } = partsOf(found)
  const at = { path, line, note: found.place ?? found.readAs }
  const cut = (part: string): string => part.slice(0, CONTEXT_CHARS.after).replaceAll(BREAK, '↵')
  const [first] = text.matchAll(MATCH)
  // The match lies past the part of a very long line that ripgrep prints.
  if (!first) return { ...at, column: byte, before: cut(text), match: '', replacement: '', after: '' }
  const shown = text.slice(0, first.index).trimStart()
  const after = text.slice(first.index + first[0].length).replaceAll(MATCH, isReplacing ? '$2' : '$1')
  return {
    ...at,
    column: first.index + 1,
    before: shown.length > CONTEXT_CHARS.before ? `…${lastWords(shown)}` : shown,
    match: cut(first[1]!),
    replacement: cut(first[2]!),
    after: cut(after).trimEnd(),
  }
}

export function toChange(found: FoundText): LineChange {
  const { path, line, text } = partsOf(found)
  const to = text.replaceAll(MATCH, '$2').replaceAll(BREAK, '\n')
  return { path, line, from: text.replaceAll(MATCH, '$1'), to, encoding: found.readAs }
}

/** It is the same for two searches that found the same. */
export function digestOf(found: FoundText[]): string {
  const rows = found.map(({ file, row }) => `${file}\0${row}`).toSorted()
  return rows.reduce((hash, row) => hash.update(`${row}\n`), createHash('sha256')).digest('hex')
}

type More = Pick<Parameters<typeof searchText>[0], 'inDocuments' | 'onSkipped'> & { base?: string }

/** Up to one more than the most that are shown. */
export async function* find(
  query: Query,
  workspace: Workspace,
  more: More,
  signal?: AbortSignal,
): AsyncIterable<FoundText> {
  const isWanted = createFileFilter(query.include)
  const sought = { pattern: query.text, isLiteral: !query.regex, ignoresCase: !query.matchCase }
  const search = { ...sought, flags: flagsOf(query), filters: ['--path-separator=/'], base: '.', isWanted, ...more }
  let count = 0
  for await (const each of searchText(search, workspace, signal)) {
    if (!isWanted(each.file)) continue
    yield each
    if (++count > MAX_HITS) return
  }
}
