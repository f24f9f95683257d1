import { runInThread, type ThreadOptions } from '#sdk/node/document-threads'
import type { Jobs } from './jobs.ts'

const SCRIPTS: Record<keyof Jobs, () => Promise<{ default: string }>> = {
  readPdf: () => import('./pdf-thread.ts?thread'),
  write: () => import('./writing-thread.ts?thread'),
  edit: () => import('./office-thread.ts?thread'),
  read: () => import('./office-thread.ts?thread'),
}

export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  options: ThreadOptions,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  return runInThread<Awaited<ReturnType<Jobs[Name]>>>((await SCRIPTS[name]()).default, { name, input }, options)
}
