import type { ToolDefinition, ToolSchema } from '#sdk'

/** Cells are checked where they are used, which keeps their shape out of every request. */
export interface WriteArgs {
  file_path: string
  markdown?: string
  sheets?: { name: string; rows: unknown[][] }[]
}

export type Described = ToolSchema & Pick<ToolDefinition, 'onDemand'>

const string = { type: 'string' }

export const WRITE_SCHEMA: Described = {
  name: 'write_document',
  onDemand: 'create a Word, Excel or PowerPoint file',
  description:
    'Write a .docx or .pptx from markdown (pptx: # or ## starts a slide, "Notes:" its notes), or an .xlsx from sheets (row 1 is the header). A cell is text, a number, null, or {formula|value|date, format?}, as {"value":0.5,"format":"0%"}. Text is never a formula.',
  parameters: {
    type: 'object',
    properties: {
      file_path: string,
      markdown: string,
      sheets: {
        type: 'array',
        items: {
          type: 'object',
          properties: { name: string, rows: { type: 'array', items: { type: 'array', items: {} } } },
          required: ['name', 'rows'],
        },
      },
    },
    required: ['file_path'],
  },
}
