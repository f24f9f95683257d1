import { runInThread, type ThreadOptions } from '#sdk/node/document-threads'
import type { Jobs } from './jobs.ts'

const SCRIPTS: Record<keyof Jobs, () => Promise<{ default: string }>> = {
  draw: () => import('./pdf-thread.ts?thread'),
  join: () => import('./pdf-thread.ts?thread'),
  trim: () => import('./office-thread.ts?thread'),
  plainWorkbook: () => import('./office-thread.ts?thread'),
  prepare: () => import('./office-thread.ts?thread'),
}

export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  options: ThreadOptions,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  return runInThread<Awaited<ReturnType<Jobs[Name]>>>((await SCRIPTS[name]()).default, { name, input }, options)
}
