import type { ToolDefinition, ToolSchema } from '#sdk'

export const THEME_NAMES = ['blue', 'green', 'red', 'dark'] as const
export type ThemeName = (typeof THEME_NAMES)[number]

/** Cells and charts are checked where they are used, which keeps their shape out of every request. */
export interface SheetArgs {
  name: string
  rows: unknown[][]
  charts?: Record<string, unknown>[]
  pictures?: { path: string; at?: string; description?: string }[]
}

export interface WriteArgs {
  file_path: string
  markdown?: string
  sheets?: SheetArgs[]
  template?: string
  theme?: ThemeName
  /** That a PDF is of slides. */
  slides?: boolean
}

export type Described = ToolSchema & Pick<ToolDefinition, 'onDemand'>

const string = { type: 'string' }

export const WRITE_SCHEMA: Described = {
  name: 'write_document',
  onDemand: 'create a Word, Excel, PowerPoint or PDF file',
  description: `Write a .docx, .pptx or .pdf from markdown, or an .xlsx from sheets.
markdown: no HTML or mermaid. A picture is ![caption](workspace path). A chart is:
\`\`\`chart
type: column
title: Sales
unit: USD
| Region | Q1 | Q2 |
| East | 1.5 | 2 |
\`\`\`
Other types: bar, line, pie, area, scatter, stacked column. Optional: format: 0.0, labels: no.
docx also has [TOC], $LaTeX$ and [^1] footnotes.
pptx: # starts a cover or section, ## a slide, "Notes:" its notes. Content picks the layout: two ### make columns, items like "- **87%** Label" key figures, text with a chart its conclusion. Or <!-- layout: name -->.
sheets: row 1 is the header. A cell is text, a number, null, or {formula|value|date, format?}, as {"value":0.5,"format":"0%"}. Text is never a formula. A chart is {type, title, unit, range:"A1:C5"}.`,
  parameters: {
    type: 'object',
    properties: {
      file_path: string,
      markdown: string,
      sheets: {
        type: 'array',
        items: {
          type: 'object',
          properties: {
            name: string,
            rows: { type: 'array', items: { type: 'array', items: {} } },
            charts: { type: 'array', items: { type: 'object' } },
            pictures: {
              type: 'array',
              items: {
                type: 'object',
                properties: { path: string, at: string, description: string },
                required: ['path'],
              },
            },
          },
          required: ['name', 'rows'],
        },
      },
      template: { ...string, description: "Path of the user's own docx or pptx, whose look is kept" },
      theme: { ...string, enum: [...THEME_NAMES] },
      slides: { type: 'boolean', description: 'For a .pdf of slides' },
    },
    required: ['file_path'],
  },
}
