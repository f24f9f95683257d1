import { z } from 'zod'
import type { Context } from '#sdk'
import type { FileComparison } from '#sdk/shared'
import type { CommitDetails, CommitFile, HistoryPage } from './commits.ts'

export const name = 'git-history'
export const inject = ['rpc', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The commits that lead to `from`, the newest first. */
    'history.page'(input: { cwd: string; from: string; skip: number }): HistoryPage
    /** Against its first parent. A `stash` also lists the untracked files that it holds. */
    'history.commit'(input: { cwd: string; hash: string; stash?: boolean }): CommitDetails
    'history.diff'(input: { cwd: string } & Pick<CommitFile, 'path' | 'before' | 'after'>): FileComparison
  }
}

export function apply({ rpc, workspaces }: Context): void {
  const load = (): Promise<typeof import('./commits.ts')> => import('./commits.ts')
  const Place = z.object({ cwd: z.string() })
  const hash = z.string().regex(/^[\da-f]{40,64}$/)
  const version = z.object({ mode: z.string(), hash }).optional()

  rpc.method('history.page', Place.extend({ from: hash, skip: z.int().min(0) }), async ({ cwd, from, skip }) =>
    (await load()).readPage(workspaces.of(cwd), from, skip),
  )
  rpc.method('history.commit', Place.extend({ hash, stash: z.boolean().optional() }), async (input) =>
    (await load()).readCommit(workspaces.of(input.cwd), input.hash, input.stash),
  )
  rpc.method('history.diff', Place.extend({ path: z.string(), before: version, after: version }), async (input) =>
    (await load()).compareFile(workspaces.of(input.cwd), input),
  )
}
