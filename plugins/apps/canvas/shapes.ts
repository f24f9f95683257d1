// The canvas as the model reads and writes it. Both halves use this, so it imports nothing of Excalidraw's.

export const MAX_SHAPES = 300
export const BOXES = ['rectangle', 'ellipse', 'diamond']
export const LINES = ['arrow', 'line']

export type Point = [x: number, y: number]

export type Shape = {
  id: string
  type: string
  x?: number
  y?: number
  width?: number
  height?: number
  label?: string
  /** What an arrow is attached to. */
  from?: string | null
  to?: string | null
  /** On the canvas, not relative to the shape. An arrow that is attached at both ends needs none. */
  points?: Point[]
  stroke?: string
  fill?: string
  dashed?: boolean
  fontSize?: number
  group?: string | null
}

/** `around` is the nearest of what is not selected. */
export type ShapeSelection = { shapes: Shape[]; around: Shape[] }
