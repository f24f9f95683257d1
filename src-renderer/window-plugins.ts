import type { Plugin } from '@deepseek-ai/cordis'
import { type Context, messageOf, rowOf, withRow } from '#sdk'

export interface LoadFailure {
  name: string
  reason: string
}

/** Starts the window half of each named plugin that has one. One that throws is undone, and the rest go on. */
export async function loadWindowHalves(
  ctx: Context,
  names: string[],
  halves: Record<string, Plugin>,
): Promise<LoadFailure[]> {
  const failures: LoadFailure[] = []
  await Promise.all(
    [...new Set(names)].map(async (name) => {
      try {
        const half = halves[`../plugins/${name}/ui.tsx`]
        if (half) await withRow(ctx, { ...rowOf(ctx), id: name }).plugin(half)
      } catch (error) {
        failures.push({ name, reason: messageOf(error) })
      }
    }),
  )
  return failures
}
