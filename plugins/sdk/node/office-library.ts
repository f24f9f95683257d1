// For the builds that ship the library which draws Office files: that of the window, and that of the browser's page.
import { readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { join } from './paths.ts'

const LABEL_CLIP = /clip: s,(?=\s+rect: h\s+\} : null)/

export const LABEL_MODULE = /@silurus[\\/]ooxml[\\/]dist[\\/]plot-area-frame-[\w-]+\.js$/

export function libraryFile(name: string): Promise<Buffer> {
  return readFile(join(dirname(fileURLToPath(import.meta.resolve('@silurus/ooxml'))), name))
}

/** It clips a figure above a tall bar at the edge of the plot, where Office lets it stand out. This gives it a line more. */
export function withWholeLabels(code: string): string {
  if (!LABEL_CLIP.test(code)) throw new Error('@silurus/ooxml places its labels in another way now.')
  const wider = '{ x: s.x - h.w, y: s.y - h.h - r, w: s.w + 2 * h.w, h: s.h + 2 * (h.h + r) }'
  return code.replace(LABEL_CLIP, `clip: u && !i ? ${wider} : s,`)
}
