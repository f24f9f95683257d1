// What a delivery was found to be. It is the tool's value, and all that its card draws.

export interface Check {
  kind: 'section' | 'figure' | 'quotation' | 'total'
  /** The words that were checked. */
  subject: string
  source?: { path: string; place: string }
  /** What the source says there, or the sum. */
  evidence?: string
  rounded?: boolean
  /** Its source is negative, and it has no minus sign. */
  unsigned?: boolean
  /** Present if it failed. */
  fault?: string
}

export interface Uncited {
  path: string
  place: string
  figure: string
  context: string
}

export interface DeliveredFile {
  path: string
  /** The version that was checked. */
  version?: string
  preview: string
  /** It did not open, or not all of it could be read. */
  fault?: string
}

export interface Report {
  passed: boolean
  files: DeliveredFile[]
  checks: Check[]
  uncited: Uncited[]
  /** `uncited` lists only the first. */
  uncitedCount: number
  /** The agent's own word. */
  gaps: string[]
}

export interface DeliveryArgs {
  files: { path: string; sections?: string[] }[]
  citations?: { text: string; source: string; place: string }[]
  totals?: { text: string; of: number[] }[]
  gaps: string[]
}
