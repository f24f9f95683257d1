// The names that models have learned for these arguments from other harnesses.
import type { Json, JsonObject, ToolDefinition } from '#sdk'

type Aliases = ToolDefinition['argumentAliases']

const PATH: Aliases = {
  path: 'file_path',
  file: 'file_path',
  filename: 'file_path',
  absolute_path: 'file_path',
  target_file: 'file_path',
}

/** -1 is the end of the file. */
function linesFrom(first: unknown, last: unknown): JsonObject | undefined {
  if (last === -1) return {}
  const limit = Number(last) - Math.max(Number(first), 1) + 1
  return limit > 0 ? { limit } : undefined
}

export const READ_ALIASES: Aliases = {
  ...PATH,
  start_line: 'offset',
  end_line: (last, { start_line, startLine, offset }) => linesFrom(offset ?? start_line ?? startLine ?? 1, last),
  view_range(range) {
    const rest = Array.isArray(range) && range.length === 2 && linesFrom(range[0], range[1])
    return rest ? { offset: range[0], ...rest } : undefined
  },
  pages: (pages) => (typeof pages === 'object' ? undefined : { part: `page ${pages}` }),
}

export const WRITE_ALIASES: Aliases = { ...PATH, contents: 'content', text: 'content', file_text: 'content' }

function soleEdit(edits: Json): JsonObject | undefined {
  if (!Array.isArray(edits) || edits.length !== 1) return undefined
  const { oldText, newText, old_string = oldText, new_string = newText, ...rest } = Object(edits[0]) as JsonObject
  return old_string === undefined || new_string === undefined ? undefined : { old_string, new_string, ...rest }
}

export const EDIT_ALIASES: Aliases = {
  ...PATH,
  old_text: 'old_string',
  new_text: 'new_string',
  old_str: 'old_string',
  new_str: 'new_string',
  edits: soleEdit,
}

export const EDITOR_ALIASES: Aliases = {
  file_path: 'path',
  content: 'file_text',
  old_string: 'old_str',
  new_string: 'new_str',
  insert_text: 'new_str',
}
