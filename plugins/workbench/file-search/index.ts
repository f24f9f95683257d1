import { z } from 'zod'
import type { Context, Workspace } from '#sdk'
import { searchText } from '#sdk/node'

export const name = 'file-search'
export const inject = ['workspaces', 'rpc']

const MAX_HITS = 2000
const CONTEXT_CHARS = { before: 16, after: 200 }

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
}

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** One value. `skipped` counts the files that are not text. Ceasing to watch stops the search. */
    'search.files'(input: Query): { hits: Hit[]; truncated: boolean; skipped: number }
  }
}

interface RipgrepMatch {
  path: { text?: string }
  /** A line that is not UTF-8 comes as base64. */
  lines: { text?: string; bytes?: string }
  line_number: number
  submatches: { start: number; end: number }[]
}

/** The end of a text, from the start of a word where there is one. */
function lastWords(text: string): string {
  return text
    .slice(-CONTEXT_CHARS.before - 1)
    .replace(/^(\w*\s+|.)/s, '')
    .toWellFormed()
}

function toHit({ path, lines, line_number: line, submatches: [found] }: RipgrepMatch): Hit {
  const bytes = lines.text === undefined ? Buffer.from(lines.bytes ?? '', 'base64') : Buffer.from(lines.text)
  const { start = 0, end = 0 } = found ?? {}
  const before = bytes.toString('utf8', 0, start)
  const shown = before.trimStart()
  return {
    path: (path.text ?? '').replace(/^\.\//, ''),
    line,
    column: before.length + 1,
    before: shown.length > CONTEXT_CHARS.before ? `…${lastWords(shown)}` : shown,
    match: bytes.toString('utf8', start, end).slice(0, CONTEXT_CHARS.after),
    after: bytes.toString('utf8', end).slice(0, CONTEXT_CHARS.after).trimEnd(),
  }
}

async function search(
  workspace: Workspace,
  query: Query,
  signal: AbortSignal,
): Promise<{ found: Hit[]; skipped: number }> {
  const globs = query.include
    .split(/[,，](?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean)
  const filters = ['--max-filesize=8M', '--path-separator=/', ...globs.map((glob) => `--glob=${glob}`)]
  const flags = [
    '--json',
    query.matchCase ? '--case-sensitive' : '--ignore-case',
    ...(query.wholeWord ? ['--word-regexp'] : []),
    ...(query.regex ? [] : ['--fixed-strings']),
    `--regexp=${query.text}`,
  ]
  const parse = ([line = '']: string[]): { type: string; data: RipgrepMatch } => JSON.parse(line)
  const found: Hit[] = []
  let skipped = 0
  const records = searchText(
    {
      flags,
      filters,
      base: '.',
      record: /([^\n]*)\n/gy,
      fileOf: (record) => parse(record).data.path?.text,
      onSkipped: () => void skipped++,
    },
    workspace,
    signal,
  )
  for await (const record of records) {
    const { type, data } = parse(record)
    if (type === 'match' && found.push(toHit(data)) > MAX_HITS) break
  }
  return { found, skipped }
}

export function apply(ctx: Context): void {
  const { workspaces } = ctx
  ctx.rpc.feed('search.files', Query, (query, sink) => {
    search(workspaces.of(query.cwd), query, sink.signal).then(({ found, skipped }) => {
      const hits = found.slice(0, MAX_HITS).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
      sink.push({ hits, truncated: found.length > MAX_HITS, skipped })
    }, sink.fail)
    return []
  })
}
