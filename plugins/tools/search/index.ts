import { basename, join, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import { BridleError, type Context, type Policy, type ToolDefinition, type ToolExecution } from '#sdk'
import { resolveFor } from '#sdk/shared/call-target'
import { type FoundText, ripgrep, scratchFolderOf, searchText } from '#sdk/node'
import { flagsOf, GREP_SIGNATURE, type GrepArgs, PLACE_ALIASES } from './arguments.ts'

export const name = 'search'
export const inject = ['tools', 'policy']

const MAX_FILES = 300
const MAX_MATCHES = 200
const MAX_SKIPPED_NAMED = 5
const TIMEOUT_MS = 60_000
const MAX_DOCUMENTS = 20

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
  },
  required: ['hits', 'more'],
}

interface SearchArgs {
  pattern: string
  path?: string
  limit?: number
}

/** Where a search looks. `show` gives a file's name for the model, or nothing if it is filtered out or denied. */
interface Scope {
  base: string
  show(file: string): string | undefined
}

export function apply(ctx: Context): void {
  const { tools, policy } = ctx

  tools.register({
    ...searching('No files match.'),
    name: 'glob',
    description:
      'Find files by a pattern such as "*.ts" or "src/**/*.{js,css}". Skips what .gitignore lists, unless path is inside it.',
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
      const { base, show } = await scopeOf(path, pattern, policy, exec)
      return collect(
        ripgrep(['--files', '--', base], /([^\0]*)\0/gy, exec.agent.workspace, exec.signal),
        Math.min(limit || MAX_FILES, MAX_FILES),
        ([file = '']) => {
          const shown = show(file)
          return shown === undefined ? undefined : { path: shown }
        },
      )
    },
  })

  tools.register({
    ...searching('No matches.'),
    name: 'grep',
    description:
      'Search the content of files for a regular expression (ripgrep syntax; "(?i)" ignores case), documents too. Skips what .gitignore lists.',
    ...GREP_SIGNATURE,
    async execute(args: GrepArgs, exec) {
      const { base, show } = await scopeOf(args.path, args.include, policy, exec)
      const documents = ctx.get('documents')
      const { id, workspace } = exec.agent
      const skipped: string[] = []
      const search = {
        flags: flagsOf(args),
        base,
        isWanted: (file: string) => show(file) !== undefined,
        inDocuments: documents && { documents, scratch: scratchFolderOf(workspace, id), atMost: MAX_DOCUMENTS },
        onSkipped: (file: string) => void skipped.push(file),
      }
      const limit = Math.min(args.limit || MAX_MATCHES, MAX_MATCHES)
      const found = await collect(searchText(search, workspace, exec.signal), limit, (each) =>
        hitOf(show(each.file), each, args),
      )
      return skipped.length > 0 ? { ...found, skipped: skipped.map((file) => show(file)!) } : found
    },
  })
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
): Omit<ToolDefinition<SearchArgs, Found>, 'name' | 'description' | 'parameters' | 'execute'> {
  function render({ hits, more, skipped = [] }: Found): string {
    const rows = hits.map(rowOf)
    if (more) rows.push(`[Stopped after ${hits.length} results. Narrow the pattern or the path.]`)
    const named = skipped.slice(0, MAX_SKIPPED_NAMED).join(', ')
    const others = skipped.length > MAX_SKIPPED_NAMED ? ` and ${skipped.length - MAX_SKIPPED_NAMED} more` : ''
    return (rows.join('\n') || nothing) + (named && `\n[Not searched, or only in part, as not text: ${named}${others}]`)
  }

  return {
    timeoutMs: TIMEOUT_MS,
    pathArguments: ['path'],
    isConcurrencySafe: () => true,
    effects: ({ path }) => [{ kind: 'read', path: path || '.' }],
    output: {
      schema: FOUND,
      render: (_, found) => [{ type: 'text', text: render(found) }],
      meta: (_, { hits, more }) => ({ count: hits.filter(({ context }) => !context).length, rows: hits.length, more }),
    },
  }
}

/** Globs are matched here, because ripgrep's own would bring back the files that .gitignore hides. */
async function scopeOf(
  path: string | undefined,
  glob: string | undefined,
  policy: Policy,
  exec: ToolExecution<unknown>,
): Promise<Scope> {
  const { workspace } = exec.agent
  const target = await resolveFor(exec.agent, path || '.')
  const stat = await workspace.fs.stat(target)
  if (!stat || stat.type === 'other')
    throw new BridleError('FS_NOT_FOUND', `There is no file or folder to search at ${target.displayPath}.`)

  const denied = policy.readDenials(workspace)
  const matches = glob ? picomatch(glob, { dot: true }) : () => true
  return {
    base: target.targetKey,
    show(file) {
      const below = relative(target.targetKey, file)
      const names = glob?.includes('/') ? [below, ...(glob.startsWith('!') ? [] : [file])] : [basename(file)]
      if (!names.some((each) => matches(each.replaceAll(sep, '/')))) return undefined
      if (denied(file) || denied(join(target.requestedPath, below))) return undefined
      return join(target.displayPath, below)
    },
  }
}

async function collect<Item>(
  records: AsyncIterable<Item>,
  limit: number,
  toHit: (record: Item) => Hit | undefined,
): Promise<Found> {
  const hits: Hit[] = []
  for await (const record of records) {
    const hit = toHit(record)
    if (hit && hits.push(hit) > limit) break
  }
  const byPath = (a: Hit, b: Hit): number => Number(a.path > b.path) - Number(a.path < b.path)
  return { hits: hits.slice(0, limit).toSorted(byPath), more: hits.length > limit }
}
