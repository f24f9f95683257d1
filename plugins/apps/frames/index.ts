import type { Context, FramePages } from '#sdk'

export const name = 'frames'

export function apply(ctx: Context): void {
  ctx.provide('framePages', {
    standalone: async (page) => (await import('./standalone.ts')).standalone(page),
  } satisfies FramePages)
}
