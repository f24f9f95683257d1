// The canvas as the model reads and writes it. Both halves use this, so it imports nothing of Excalidraw's.
import type { ProposedShape } from './proposal.ts'

export const MAX_SHAPES = 300
export const BOXES = ['rectangle', 'ellipse', 'diamond']
export const LINES = ['arrow', 'line']

export type Point = [x: number, y: number]

export type Shape = ProposedShape & { type: string }

/** `around` is the nearest of what is not selected. */
export type ShapeSelection = { shapes: Shape[]; around: Shape[] }
