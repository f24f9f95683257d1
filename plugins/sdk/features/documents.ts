import type { FsTarget, Workspace } from '../workspace.ts'

export type DocumentFormat = 'pdf' | 'docx' | 'xlsx' | 'pptx' | 'csv' | 'text'

/** The smallest piece of a document that can be cited. */
export interface Passage {
  /**
   * As the `read` tool shows it and takes it back: `page 3`, `slide 2`, `paragraph 12`, `line 4`, `Sales!A4:F4`.
   * The passages of one slide share a place. A row of a Word table counts as a paragraph, and a CSV record has the line on
   * which it starts.
   */
  place: string
  /** As a person sees it: a number with its format, a formula by its value. */
  text: string
  /** For a heading or a slide's title, from 1. */
  level?: number
  /** For an item of a list, its depth from 1. */
  item?: number
  /** What sets it apart from the body, such as `speaker notes`, `footnote 2` or `hidden`. */
  note?: string
  /** For a row of a table or a sheet. Rows of one table share `table`. */
  row?: { table: string; cells: DocumentCell[] }
}

export interface DocumentCell {
  text: string
  /** The stored number, where the format has one. */
  value?: number
  /** Without the `=`. */
  formula?: string
  /** In a sheet: `B4`, or `B4:D4` for merged cells. */
  address?: string
}

export interface DocumentText {
  format: DocumentFormat
  /** What there is to ask for, such as `300 pages` or `sheets: Sales (A1:F90), 备注 (A1:A3)`. */
  outline: string
  /** The names of a workbook's sheets, hidden ones too. */
  sheets?: string[]
  passages: Passage[]
  /** What could not be read, such as pages that are only pictures. */
  gaps: string[]
  /** The `part` that goes on, if `maxChars` cut this short. */
  next?: string
}

export interface DocumentQuery {
  part?: string
  /** It stops after the place that brings the text to about this length. */
  maxChars?: number
}

export interface Documents {
  /** By its name. Anything else is `text`. */
  formatOf(path: string): DocumentFormat
  /**
   * All of a file, or the places that `part` names: a place, a range of them (`page 3-5`, `Sales!B2:C9`) or a sheet. It
   * throws DOCUMENT_SCANNED, DOCUMENT_ENCRYPTED, DOCUMENT_DAMAGED, DOCUMENT_TOO_LARGE or DOCUMENT_NO_PART. It asks no
   * permission: that is the caller's to see to.
   */
  read(workspace: Workspace, file: FsTarget, options?: DocumentQuery & { signal?: AbortSignal }): Promise<DocumentText>
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** As much as a preview shows at a time. */
    'documents.read'(input: { cwd: string; path: string; part?: string }): DocumentText
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    documents: Documents
  }
}
