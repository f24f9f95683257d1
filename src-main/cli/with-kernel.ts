import type { Context } from '#sdk'
import { boot, type BootOptions } from '../kernel/boot.ts'
import { shipped } from '../kernel/places.ts'

/** Boots a kernel of the command's own, and stops it when the work is over. */
export async function withKernel<Result>(
  options: Partial<Pick<BootOptions, 'profile' | 'patches' | 'flags'>>,
  work: (ctx: Context) => Result | Promise<Result>,
): Promise<Result> {
  const kernel = await boot({ profile: 'headless', resources: shipped('resources'), env: process.env, ...options })
  try {
    return await work(kernel.ctx)
  } finally {
    await kernel.stop()
  }
}
