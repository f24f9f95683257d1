import { messageOf } from '#sdk'

const VERSION = 2
const KNOWN_TYPES = new Set(
  'rectangle ellipse diamond text arrow line draw freedraw image frame magicframe iframe embeddable selection'.split(
    ' ',
  ),
)

/** An `.excalidraw` file. It may have more fields than these, and they are kept. */
export interface CanvasFile {
  type: 'excalidraw'
  version?: number
  elements: { type: string }[]
  appState?: object
  files?: object
}

/** A `newer` file has what this Excalidraw would drop, so it is only shown. */
export type Reading = { kind: 'canvas' | 'newer'; file: CanvasFile } | { kind: 'damaged'; cause?: string }

export const EMPTY_CANVAS: CanvasFile = { type: 'excalidraw', version: VERSION, elements: [], appState: {}, files: {} }

export function readCanvas(text: string): Reading {
  if (!text.trim()) return { kind: 'canvas', file: EMPTY_CANVAS }
  let file: Partial<CanvasFile> | null
  try {
    file = JSON.parse(text) as typeof file
  } catch (error) {
    return { kind: 'damaged', cause: messageOf(error) }
  }
  const elements = file?.elements ?? []
  if (
    file?.type !== 'excalidraw' ||
    !Array.isArray(elements) ||
    elements.some((each) => typeof each?.type !== 'string')
  )
    return { kind: 'damaged' }
  const newer = Number(file.version) > VERSION || elements.some(({ type }) => !KNOWN_TYPES.has(type))
  return { kind: newer ? 'newer' : 'canvas', file: { ...file, type: file.type, elements } }
}

/** `scene` is what Excalidraw would write. Whatever else the file had stays. */
export function writeCanvas(old: CanvasFile, scene: CanvasFile): string {
  const { elements, files } = scene
  const appState = { ...old.appState, ...scene.appState }
  return `${JSON.stringify({ ...old, version: VERSION, elements, appState, files }, null, 2)}\n`
}
