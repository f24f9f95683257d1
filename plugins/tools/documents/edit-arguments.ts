import { BridleError, type JsonObject } from '#sdk'
import type { Described } from './arguments.ts'

export interface Replacement {
  old: string
  new: string
  all?: boolean
}

/** `after`, `before` and `like` are words that stand in one paragraph or row. */
export interface Insertion {
  after?: string
  before?: string
  text?: string
  cells?: string[]
  like?: string
}

export interface Removal {
  paragraph?: string
  row?: string
}

export interface EditArgs {
  file_path: string
  replace?: Replacement[]
  insert?: Insertion[]
  remove?: Removal[]
  track?: boolean
  slide?: number
  cells?: Record<string, unknown>
}

const TEXT_CHANGES = ['replace', 'insert', 'remove'] as const
const USABLE: Record<string, (keyof EditArgs)[]> = {
  docx: [...TEXT_CHANGES, 'track'],
  pptx: [...TEXT_CHANGES, 'slide'],
  xlsx: ['cells'],
}

const sizeOf = (value: unknown): number => (value ? JSON.stringify(value).replace(/^(\[\]|\{\})$/, '').length : 0)

/** The largest, by which the call is held to its limit. */
export function textChangeIn(args: EditArgs): (typeof TEXT_CHANGES)[number] {
  return TEXT_CHANGES.reduce((most, name) => (sizeOf(args[name]) > sizeOf(args[most]) ? name : most))
}

export function requireUsable(format: string, args: EditArgs): void {
  const names = Object.values(USABLE).flat()
  const unused = names.find((name) => sizeOf(args[name]) > 0 && !USABLE[format]!.includes(name))
  if (unused) throw new BridleError('BAD_ARGUMENTS', `"${unused}" cannot be used on a .${format} file.`)
}

const string = { type: 'string' }
const records = (properties: JsonObject, required: string[] = []): JsonObject => ({
  type: 'array',
  items: { type: 'object', properties, required },
})

export const EDIT_SCHEMA: Described = {
  name: 'edit_document',
  onDemand: 'change a Word, Excel or PowerPoint file',
  description:
    'Change a file that you have read, keeping its formatting. .docx and .pptx, in this order: replace text within paragraphs; insert paragraphs (text, one a line) or a table row (cells) after or before the one that has these words, formatted like its neighbour or like the one named; remove the paragraph or row that has these words. track: as tracked changes (.docx). slide: only on this one. .xlsx: set cells, as {"Sheet!B2":5}.',
  parameters: {
    type: 'object',
    properties: {
      file_path: string,
      replace: records({ old: string, new: string, all: { type: 'boolean' } }, ['old', 'new']),
      insert: records({
        after: string,
        before: string,
        text: string,
        cells: { type: 'array', items: string },
        like: string,
      }),
      remove: records({ paragraph: string, row: string }),
      track: { type: 'boolean' },
      slide: { type: 'integer', minimum: 1 },
      cells: { type: 'object' },
    },
    required: ['file_path'],
  },
}
