import { chartEx } from '@silurus/ooxml/chart-ex'
import { regionMap } from '@silurus/ooxml/region-map'
import { threeD } from '@silurus/ooxml/three-d'
import { tiff } from '@silurus/ooxml/tiff'

const MAX_UNPACKED_BYTES = 256 * 2 ** 20

/** How Office files are loaded for drawing, in the window and in the browser alike. The kernel has cut long sheets. */
export const OFFICE_OPTIONS = {
  chartEx,
  regionMap,
  threeD,
  tiff,
  cjkFallback: 'sc',
  resourceLimits: {
    maxArchiveEntryBytes: MAX_UNPACKED_BYTES,
    maxTotalInflatedBytes: MAX_UNPACKED_BYTES,
    maxArchiveEntries: 10_000,
  },
  xlsxWorksheetLimits: {
    maxRows: 1_000_000,
    maxCells: 3_000_000,
    maxOwnedUtf8Bytes: MAX_UNPACKED_BYTES,
    maxJsonBytes: 2 * MAX_UNPACKED_BYTES,
  },
} as const
