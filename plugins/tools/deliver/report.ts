// What a delivery was found to be. It is the tool's value, and all that its card draws.

export interface Check {
  kind: 'section' | 'figure' | 'quotation' | 'total' | 'derived' | 'charts' | 'pictures'
  /** The words that were checked. */
  subject: string
  source?: { path: string; place: string }
  /** What the source says there, or the sum. */
  evidence?: string
  /** What a heading or a note of the source says that the figure is in. */
  unit?: string
  /** How many charts or pictures there are. */
  count?: number
  rounded?: boolean
  /** Its source is negative, and it has no minus sign. */
  unsigned?: boolean
  /** Present if it failed. */
  fault?: string
}

/** A figure that was not checked. */
export interface Uncited {
  path: string
  place: string
  figure: string
  context: string
  /** Absent if it has no source. */
  reason?: string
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

export const DERIVATIONS = ['growth', 'share', 'difference', 'average', 'sum'] as const
export type Derivation = (typeof DERIVATIONS)[number]

export interface DeliveryArgs {
  files: { path: string; sections?: string[]; charts?: number; pictures?: number }[]
  citations?: { text: string; source: string; place: string }[]
  totals?: { text: string; of: number[] }[]
  derived?: { text: string; kind: Derivation; of: number[] }[]
  gaps: string[]
}
