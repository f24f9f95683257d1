// The arguments of grep, with the options that models have learned from other harnesses.
import type { ToolDefinition } from '#sdk'

const MAX_LINE_BYTES = 240

export interface GrepArgs {
  pattern: string
  path?: string
  include?: string
  context?: number
  before?: number
  after?: number
  ignore_case?: boolean
  literal?: boolean
  multiline?: boolean
  type?: string
  output_mode?: 'content' | 'files_with_matches' | 'count'
  limit?: number
}

const count = { type: 'integer', minimum: 0 }
const flag = { type: 'boolean' }

export const PLACE_ALIASES = { file_path: 'path', directory: 'path', dir_path: 'path', head_limit: 'limit' }

export const GREP_SIGNATURE: Pick<ToolDefinition, 'parameters' | 'unlistedParameters' | 'argumentAliases'> = {
  parameters: {
    type: 'object',
    properties: {
      pattern: { type: 'string', minLength: 1 },
      path: { type: 'string' },
      include: { type: 'string', description: 'Only files matching this glob' },
      context: { ...count, description: 'Lines around a match' },
    },
    required: ['pattern'],
  },
  unlistedParameters: {
    before: count,
    after: count,
    ignore_case: flag,
    literal: flag,
    multiline: flag,
    type: { type: 'string' },
    output_mode: { enum: ['content', 'files_with_matches', 'count'] },
    limit: count,
  },
  argumentAliases: {
    ...PLACE_ALIASES,
    query: 'pattern',
    regex: 'pattern',
    glob: 'include',
    '-i': 'ignore_case',
    case_insensitive: 'ignore_case',
    case_sensitive: (on) => (typeof on === 'boolean' ? { ignore_case: !on } : undefined),
    '-F': 'literal',
    '-A': 'after',
    '-B': 'before',
    '-C': 'context',
    // Lines are always numbered.
    '-n': (on) => (on === true ? {} : undefined),
  },
}

export function flagsOf(args: GrepArgs, limit: number): string[] {
  const { context = 0, before = context, after = context, output_mode: mode = 'content' } = args
  const lines = [
    '--line-number',
    // A file that is not wanted may match in millions of lines.
    `--max-count=${limit + 1}`,
    `--max-columns=${MAX_LINE_BYTES}`,
    '--max-columns-preview',
    `--before-context=${before}`,
    `--after-context=${after}`,
    '--no-context-separator',
  ]
  return [
    '--crlf',
    ...{ content: lines, count: ['--count'], files_with_matches: ['--count', '--max-count=1'] }[mode],
    ...(args.multiline ? ['--multiline', '--multiline-dotall'] : []),
  ]
}
