import type { Described } from './arguments.ts'

export interface Replacement {
  old: string
  new: string
  all?: boolean
}

export interface EditArgs {
  file_path: string
  replace?: Replacement[]
  cells?: Record<string, unknown>
}

const string = { type: 'string' }

export const EDIT_SCHEMA: Described = {
  name: 'edit_document',
  onDemand: 'change a Word or Excel file',
  description:
    'Change a file that you have read, keeping its formatting: replace text within paragraphs of a .docx, or set cells of an .xlsx, as {"Sheet!B2":5}.',
  parameters: {
    type: 'object',
    properties: {
      file_path: string,
      replace: {
        type: 'array',
        items: {
          type: 'object',
          properties: { old: string, new: string, all: { type: 'boolean' } },
          required: ['old', 'new'],
        },
      },
      cells: { type: 'object' },
    },
    required: ['file_path'],
  },
}
