import { z } from 'zod'
import type { Context } from '#sdk'
import { type FoundText, scratchFolderOf, searchText } from '#sdk/node'
import { createBatch } from '#sdk/shared'

export const name = 'file-search'
export const inject = ['workspaces', 'rpc']

const MAX_HITS = 2000
const SETTLE_MS = 200
const CONTEXT_CHARS = { before: 16, after: 200 }
const MAX_LINE_BYTES = 1_000_000
/** Put around each match. Unicode keeps them out of texts. */
const [OPEN, CLOSE] = ['\uFDD0', '\uFDD1']

const Query = z.object({
  cwd: z.string(),
  text: z.string().min(1).max(1000),
  include: z.string(),
  matchCase: z.boolean(),
  wholeWord: z.boolean(),
  regex: z.boolean(),
})
export type Query = z.infer<typeof Query>

export interface Hit {
  path: string
  line: number
  column: number
  before: string
  match: string
  after: string
  /** Its place in a document, or the encoding in which it was found if that is not the guessed one. */
  note?: string
}

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** A first value is `unfinished` if documents are still to be searched. `skipped` counts the files that are not text. It searches again when the user or an agent changes files. Ceasing to watch stops the search. */
    'search.files'(input: Query): { hits: Hit[]; truncated: boolean; skipped: number; unfinished: boolean }
  }
}

/** The end of a text, from the start of a word where there is one. */
function lastWords(text: string): string {
  return text
    .slice(-CONTEXT_CHARS.before - 1)
    .replace(/^(\w*\s+|.)/s, '')
    .toWellFormed()
}

function toHit({ file, row, place, readAs }: FoundText): Hit {
  const [, line, byte, text = ''] = /^(\d+):(\d+):(.*)/s.exec(row) ?? []
  const [start, end] = [text.indexOf(OPEN), text.indexOf(CLOSE)]
  const at = { path: file.replace(/^\.\//, ''), line: Number(line), note: place ?? readAs }
  // The match lies past the part of a very long line that ripgrep prints.
  if (end < 0) return { ...at, column: Number(byte), before: text.slice(0, CONTEXT_CHARS.after), match: '', after: '' }
  const shown = text.slice(0, start).trimStart()
  const after = text.slice(end + 1, end + 1 + CONTEXT_CHARS.after)
  return {
    ...at,
    column: start + 1,
    before: shown.length > CONTEXT_CHARS.before ? `…${lastWords(shown)}` : shown,
    match: text.slice(start + 1, end).slice(0, CONTEXT_CHARS.after),
    after: after.replaceAll(OPEN, '').replaceAll(CLOSE, '').trimEnd(),
  }
}

function flagsOf(query: Query): string[] {
  return [
    '--column',
    `--replace=${OPEN}\${0}${CLOSE}`,
    `--max-columns=${MAX_LINE_BYTES}`,
    '--max-columns-preview',
    query.matchCase ? '--case-sensitive' : '--ignore-case',
    ...(query.wholeWord ? ['--word-regexp'] : []),
    ...(query.regex ? [] : ['--fixed-strings']),
    `--regexp=${query.text}`,
  ]
}

export function apply(ctx: Context): void {
  const { workspaces } = ctx
  ctx.rpc.feed('search.files', Query, (query, sink) => {
    const workspace = workspaces.of(query.cwd)
    const documents = ctx.get('documents')
    let running: AbortController | undefined

    async function search(signal: AbortSignal): Promise<void> {
      const isWanted = (await import('./file-filter.ts')).createFileFilter(query.include)
      const found: Hit[] = []
      let skipped = 0

      function show(unfinished: boolean): void {
        const hits = found.slice(0, MAX_HITS).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
        if (!signal.aborted) sink.push({ hits, truncated: found.length > MAX_HITS, skipped, unfinished })
      }

      const scratch = scratchFolderOf(workspace, name)
      const wanted = {
        flags: flagsOf(query),
        filters: ['--path-separator=/'],
        base: '.',
        isWanted,
        inDocuments: documents && { documents, scratch, onStart: () => show(true) },
        onSkipped: () => void skipped++,
      }
      for await (const each of searchText(wanted, workspace, signal))
        if (isWanted(each.file) && found.push(toHit(each)) > MAX_HITS) break
      show(false)
    }

    function restart(): void {
      running?.abort()
      const { signal } = (running = new AbortController())
      search(signal).catch((error: unknown) => signal.aborted || sink.fail(error))
    }

    restart()
    const changes = createBatch<void>(SETTLE_MS, restart)
    return [
      ctx.on('workspace/edited', (cwd) => void (cwd === query.cwd && changes.push())),
      ctx.on('session/event', ({ header }, { type }) => {
        if (header.cwd === query.cwd && type.startsWith('checkpoint/')) changes.push()
      }),
      changes.drop,
      () => running?.abort(),
    ]
  })
}
