import type { Feature } from './jobs.ts'

type Gaps = Partial<Record<Feature, string>>

const EVERYWHERE: Gaps = {
  media: 'Video, sound and 3D models are shown only by their still pictures.',
  ink: 'Handwriting may be missing.',
}

export const BUILT_IN_GAPS: Gaps = {
  ...EVERYWHERE,
  controls: 'Buttons and other form controls may be missing.',
  insertedFiles: 'Text that is inserted as a file of its own is missing.',
  oddPictures: 'Pictures in PICT, EPS, PDF or a compressed metafile may be missing.',
  emptyDiagrams: 'SmartArt that was saved without its drawing may be missing or simplified.',
  sheetHeaders: 'Sheets are drawn as on the screen, without the headers and footers of a printout.',
}

export const LIBRE_OFFICE_GAPS: Gaps = {
  ...EVERYWHERE,
  styledEquations: 'Equations may lack their boxes, and their bold, script or double-struck letters.',
  newCharts: 'Waterfall, funnel, treemap and other newer charts are missing.',
}

export const NO_EQUATIONS = 'Equations are missing, because LibreOffice Math is not installed.'

export function gapsOf(features: Feature[], known: Gaps): string[] {
  return features.flatMap((feature) => known[feature] ?? [])
}
