import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { createUiState, type FrameProps, type Frames } from '#sdk/ui'
import { FramePool } from './frame-pool.ts'
import { FrameView } from './frame-view.tsx'

export const name = 'frames'
export const inject = ['kernel']

export function apply(ctx: Context): void {
  const pool = new FramePool(createUiState(ctx.kernel, (error) => ctx.logger.warn(error)))
  ctx.effect(() => pool.follow())
  ctx.provide('frames', {
    Frame: (props: FrameProps): ReactNode => <FrameView pool={pool} {...props} />,
  } satisfies Frames)
}
