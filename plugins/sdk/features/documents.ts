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
  /**
   * As a person sees it: a number with its format, a formula by its value. What plain text cannot show is marked:
   * `10^{-6}`, `H_{2}O`, `~~struck out~~`, `$\LaTeX$` for an equation, `[^1]` for a note's mark and
   * `![description](picture 1)`.
   */
  text: string
  /** The automatic number before it, such as `2.1` or `（三）`. */
  label?: string
  /** For a heading or a slide's title, from 1. */
  level?: number
  /** For an item of a list, its depth from 1. */
  item?: number
  /** What sets it apart from the body, such as `speaker notes`, `footnote 2` or `hidden`. */
  note?: string
  /** For a row of a table, a sheet or a chart's data. Rows of one table share `table`. */
  row?: { table: string; cells: DocumentCell[] }
  /**
   * On each row of a chart's data. The first row names the series, and each other starts with its category.
   * `axis` is the title of the value axis. In a sheet, the place of these rows is `Sales!chart 1`.
   */
  chart?: { kind: string; title?: string; axis?: string }
}

export interface DocumentCell {
  text: string
  /** The stored number, where the format has one. */
  value?: number
  /** Without the `=`. */
  formula?: string
  /** In a sheet: `B4`, or `B4:D4` for merged cells. */
  address?: string
  /** It is covered by a merged cell, whose text stands that way. */
  merged?: 'left' | 'up'
}

export interface DocumentText {
  format: DocumentFormat
  /** What the file is, if it is only read like that format: `xls`, `ods`, `doc` or `HTML table`. */
  storedAs?: string
  /** For text whose bytes do not show their encoding. */
  guessedEncoding?: string
  /** What there is to ask for, such as `300 pages` or `sheets: Sales (A1:F90), 备注 (A1:A3)`. */
  outline: string
  /** The names of a workbook's sheets, hidden ones too. */
  sheets?: string[]
  passages: Passage[]
  /** What could not be read, such as pages that are only pictures. */
  gaps: string[]
  /** The `part` that goes on, if `maxChars` cut this short. */
  next?: string
  /** Those that the passages mark, and a PDF's scanned pages, named `picture 2` or `page 3`. In any image format. */
  pictures?: { name: string; bytes: Uint8Array }[]
}

export interface DocumentQuery {
  part?: string
  /** It stops after the place that brings the text to about this length. */
  maxChars?: number
  /** How many pictures to give at most. Without it, a file that has only pictures is DOCUMENT_SCANNED. */
  maxPictures?: number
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
  /** The same for a PDF that is in no workspace. `name` is only for messages. */
  readPdf(name: string, bytes: Uint8Array, options?: DocumentQuery & { signal?: AbortSignal }): Promise<DocumentText>
}

/** The last four need LibreOffice. */
export type DrawnFormat = 'pdf' | 'docx' | 'xlsx' | 'pptx' | 'doc' | 'xls' | 'ppt' | 'ods'

/** `path` is only for messages. */
export interface DocumentBytes {
  path: string
  format: DrawnFormat
  bytes: Uint8Array
}

/** How documents look. Drawing one runs no macro, and loads nothing that it links to. */
export interface DocumentRenderer {
  /** `gaps` names what could not be drawn as the file has it. */
  toPdf(file: DocumentBytes, signal?: AbortSignal): Promise<{ bytes: Uint8Array; gaps: string[] }>
  /** PNGs of the pages or slides of these numbers, from 1. Numbers past `count` are left out. */
  draw(
    file: DocumentBytes,
    numbers: number[],
    signal?: AbortSignal,
  ): Promise<{ count: number; pages: { number: number; png: Uint8Array }[]; gaps: string[] }>
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** As much as a preview shows at a time. */
    'documents.read'(input: { cwd: string; path: string; part?: string }): DocumentText
  }
  interface RpcFeeds {
    /**
     * Pages as a PDF, or sheets as an xlsx file. `version` only tells one state of the file from the next.
     * It fails with NO_RENDERER where nothing can lay the file out.
     */
    'documents.preview'(input: { cwd: string; path: string; version?: string }): {
      kind: 'pages' | 'slides' | 'sheets'
      base64: string
      gaps: string[]
      /** Speaker notes, by the number of their slide. */
      notes?: Record<string, string>
      /** These are only the first pages, and the whole follows. */
      isStart?: true
    }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    documents: Documents
    documentRenderer: DocumentRenderer
  }
}
