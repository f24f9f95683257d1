import { z } from 'zod'
import type { Context } from '#sdk'
import { FileIndex } from './file-index.ts'

export const name = 'quick-open'
export const inject = ['workspaces', 'rpc']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The paths that fit a query loosely, best first. */
    'files.find'(input: { cwd: string; query: string }): string[]
  }
}

export function apply(ctx: Context): void {
  const { workspaces } = ctx
  const indexes = new Map<string, FileIndex>()

  ctx.rpc.method('files.find', z.object({ cwd: z.string(), query: z.string().max(1000) }), ({ cwd, query }) => {
    const index = indexes.get(cwd) ?? new FileIndex(workspaces.of(cwd))
    indexes.set(cwd, index)
    return index.find(query)
  })
  ctx.on('workspace/edited', (root) => indexes.get(root)?.markStale())
  ctx.on('session/event', ({ header }, { type, data }) => {
    if (type === 'checkpoint/changes' && data.changes.some(({ before, after }) => !before || !after))
      indexes.get(header.cwd)?.markStale()
  })
}
