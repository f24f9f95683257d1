import type { Context } from '#sdk'
import type { ShapeSelection } from './shapes.ts'

export const name = 'canvas'
export const inject = ['selectionEdits']

export function apply(ctx: Context): void {
  ctx.selectionEdits.register({
    id: 'canvas',
    describe: async (selection) => (await import('./proposal.ts')).describeSelection(selection),
    stage: async (selection, proposal) =>
      (await import('./proposal.ts')).stageShapes(selection as ShapeSelection, proposal),
  })
}
