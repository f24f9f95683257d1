import type { Context, ToolDefinition, ToolExecution } from '#sdk'
import { FILE_NAME, type FoundText, ripgrep, scratchFolderOf, searchText } from '#sdk/node'
import { flagsOf, GREP_SIGNATURE, type GrepArgs, PLACE_ALIASES } from './arguments.ts'
import { planOf } from './patterns.ts'
import { type Scope, type Scopes, scopesOf } from './scopes.ts'

export const name = 'search'
export const inject = ['tools', 'policy']

const MAX_FILES = 300
const MAX_MATCHES = 200
const MAX_SKIPPED_NAMED = 5
const TIMEOUT_MS = 60_000
const MAX_DOCUMENTS = 20
const IGNORED_TOO = ['--no-ignore']

interface Hit {
  path: string
  line?: number
  text?: string
  /** The line is only near a match. */
  context?: boolean
  count?: number
}

interface Found {
  hits: Hit[]
  more: boolean
  /** The files that were not searched, or not all through. */
  skipped?: string[]
  /** Why there was no file to look at. */
  note?: string
}

const HIT = {
  type: 'object',
  properties: {
    path: { type: 'string' },
    line: { type: 'integer' },
    text: { type: 'string' },
    context: { type: 'boolean' },
    count: { type: 'integer' },
  },
  required: ['path'],
}
const FOUND = {
  type: 'object',
  properties: {
    hits: { type: 'array', items: HIT },
    more: { type: 'boolean' },
    skipped: { type: 'array', items: { type: 'string' } },
    note: { type: 'string' },
  },
  required: ['hits', 'more'],
}

interface SearchArgs {
  pattern: string
  path?: string
  include?: string
  limit?: number
}

export function apply(ctx: Context): void {
  const { tools, policy } = ctx

  tools.register({
    ...searching('No files match.', 'pattern'),
    name: 'glob',
    description:
      'Find files by a pattern such as "*.ts" or "src/**/*.{js,css}". Skips what .gitignore lists, unless you name its folder.',
    parameters: {
      type: 'object',
      properties: {
        pattern: { type: 'string', minLength: 1 },
        path: { type: 'string' },
      },
      required: ['pattern'],
    },
    unlistedParameters: { limit: { type: 'integer', minimum: 0 } },
    argumentAliases: { ...PLACE_ALIASES, glob: 'pattern', glob_pattern: 'pattern' },
    async execute({ pattern, path, limit }, exec) {
      const scopes = await scopesOf(path, planOf(path, pattern), policy, exec.agent)
      const atMost = Math.min(limit || MAX_FILES, MAX_FILES)
      const named = scopes.readings[0]!.filter(({ isNamed }) => isNamed)
      let found = await collect(scopes.readings, atMost, (scope) => filesIn(scope, exec))
      if (found.hits.length === 0) found = await collect([named], atMost, (scope) => filesIn(scope, exec, IGNORED_TOO))
      return found.hits.length > 0 ? found : { ...found, ...(await whyNoFiles(scopes, exec)) }
    },
  })

  tools.register({
    ...searching('No matches.', 'include'),
    name: 'grep',
    description:
      'Search the content of files for a regular expression (ripgrep syntax; "(?i)" ignores case), documents too. Skips what .gitignore lists.',
    ...GREP_SIGNATURE,
    async execute(args: GrepArgs, exec) {
      const scopes = await scopesOf(args.path, planOf(args.path, args.include), policy, exec.agent)
      const documents = ctx.get('documents')
      const { id, workspace } = exec.agent
      const limit = Math.min(args.limit || MAX_MATCHES, MAX_MATCHES)
      const skipped = new Set<string>()
      async function* matchesIn({ base, filters, nameFilters, show }: Scope): AsyncIterable<Hit | undefined> {
        const search = {
          pattern: args.pattern,
          isLiteral: args.literal,
          ignoresCase: args.ignore_case,
          flags: flagsOf(args, limit),
          filters: [...filters, ...(args.type ? [`--type=${args.type}`] : nameFilters)],
          base,
          isWanted: (file: string) => show(file) !== undefined,
          inDocuments: documents && { documents, scratch: scratchFolderOf(workspace, id), atMost: MAX_DOCUMENTS },
          onSkipped: (file: string) => void skipped.add(show(file)!),
        }
        for await (const each of searchText(search, workspace, exec.signal)) yield hitOf(show(each.file), each, args)
      }
      const found = await collect(scopes.readings, limit, matchesIn)
      if (skipped.size > 0) return { ...found, skipped: [...skipped] }
      if (found.hits.length > 0 || (await firstFile(scopes, exec))) return found
      return { ...found, ...(args.include && { note: 'No file matches include' }), ...(await whyNoFiles(scopes, exec)) }
    },
  })
}

async function* filesIn(
  { base, filters, show }: Scope,
  { agent, signal }: ToolExecution<unknown>,
  flags: string[] = [],
): AsyncIterable<Hit> {
  const args = ['--files', ...filters, ...flags, '--', base]
  for await (const [file = ''] of ripgrep(args, FILE_NAME, agent.workspace, signal)) {
    const path = show(file)
    if (path !== undefined) yield { path }
  }
}

async function firstFile(
  { readings }: Scopes,
  exec: ToolExecution<unknown>,
  flags?: string[],
): Promise<string | undefined> {
  for (const scope of readings.flat()) for await (const { path } of filesIn(scope, exec, flags)) return path
  return undefined
}

async function whyNoFiles(scopes: Scopes, exec: ToolExecution<unknown>): Promise<Pick<Found, 'note'>> {
  const ignored = await firstFile(scopes, exec, IGNORED_TOO)
  if (ignored) return { note: `Only files that .gitignore lists fit, such as ${ignored}. Name one, or its folder` }
  return scopes.missing.length > 0 ? { note: `There is nothing at ${scopes.missing.join(', ')}` } : {}
}

function hitOf(
  path: string | undefined,
  { row, place, readAs }: FoundText,
  { output_mode: mode }: GrepArgs,
): Hit | undefined {
  if (path === undefined) return undefined
  if (mode === 'files_with_matches') return { path }
  if (mode === 'count') return { path, count: Number(row) }
  const [, line, mark, text = ''] = /^(\d+)([:-])(.*?)\r?$/s.exec(row) ?? []
  if (line === undefined) return undefined
  const note = place ?? (readAs && `if read as ${readAs}`)
  return {
    path,
    line: Number(line),
    text: (note ? `[${note}] ` : '') + text.replaceAll('\0', ''),
    ...(mark === '-' && { context: true }),
  }
}

function rowOf({ path, line, text, context, count }: Hit): string {
  if (line !== undefined) return `${path}:${line}${context ? '-' : ':'}${text}`
  return count === undefined ? path : `${path}:${count}`
}

function searching(
  nothing: string,
  globArgument: 'pattern' | 'include',
): Omit<ToolDefinition<SearchArgs, Found>, 'name' | 'description' | 'parameters' | 'execute'> {
  function render({ hits, more, skipped = [], note }: Found): string {
    const rows = hits.map(rowOf)
    if (more) rows.push(`[Stopped after ${hits.length} results. Narrow the pattern or the path.]`)
    if (note) return `${nothing}\n[${note}.]`
    const named = skipped.slice(0, MAX_SKIPPED_NAMED).join(', ')
    const others = skipped.length > MAX_SKIPPED_NAMED ? ` and ${skipped.length - MAX_SKIPPED_NAMED} more` : ''
    return (rows.join('\n') || nothing) + (named && `\n[Not searched, or only in part, as not text: ${named}${others}]`)
  }

  return {
    timeoutMs: TIMEOUT_MS,
    pathArguments: ['path'],
    isConcurrencySafe: () => true,
    effects({ path, [globArgument]: glob }) {
      const paths = new Set([path || '.', ...planOf(path, glob).places.map((place) => place.path)])
      return [...paths].map((each) => ({ kind: 'read', path: each }))
    },
    output: {
      schema: FOUND,
      render: (_, found) => [{ type: 'text', text: render(found) }],
      meta: (_, { hits, more }) => ({ count: hits.filter(({ context }) => !context).length, rows: hits.length, more }),
    },
  }
}

/** The hits of the first reading that has any. */
async function collect(
  readings: Scope[][],
  limit: number,
  hitsIn: (scope: Scope) => AsyncIterable<Hit | undefined>,
): Promise<Found> {
  const hits: Hit[] = []
  for (const scopes of readings) {
    for (const scope of scopes) {
      if (hits.length > limit) break
      for await (const hit of hitsIn(scope)) if (hit && hits.push(hit) > limit) break
    }
    if (hits.length > 0) break
  }
  const byPath = (a: Hit, b: Hit): number => Number(a.path > b.path) - Number(a.path < b.path)
  return { hits: hits.slice(0, limit).toSorted(byPath), more: hits.length > limit }
}
