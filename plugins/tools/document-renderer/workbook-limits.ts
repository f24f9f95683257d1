import type { SheetLimits } from './jobs.ts'

/** For the editor's grid. */
export const GRID_LIMITS: SheetLimits = { maxRows: 20_000, maxCells: 100_000 }
/** For pages. */
export const PAGE_LIMITS: SheetLimits = { maxRows: 500, maxCells: 20_000, dropsFormulas: true }
