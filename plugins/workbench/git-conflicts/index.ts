import { z } from 'zod'
import type { Context, GitOutcome, GitStatus } from '#sdk'
import type { FileConflict } from './resolving.ts'

export const name = 'git-conflicts'
export const inject = ['git', 'rpc', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    'conflicts.describe'(input: { cwd: string; path: string }): FileConflict & Pick<GitStatus, 'operation'>
    /** Resolves a file as one side has it, which deletes it if that side did. */
    'conflicts.take'(input: { cwd: string; path: string; side: 'ours' | 'theirs' }): void
    /** A rebase may stop again at its next commit. */
    'conflicts.continue'(input: { cwd: string }): GitOutcome
    'conflicts.abort'(input: { cwd: string }): void
  }
}

export function apply({ git, rpc, workspaces }: Context): void {
  const load = (): Promise<typeof import('./resolving.ts')> => import('./resolving.ts')
  const Place = z.object({ cwd: z.string() })
  const File = Place.extend({ path: z.string().min(1) })

  rpc.method('conflicts.describe', File, async ({ cwd, path }) => ({
    ...(await (await load()).describe(workspaces.of(cwd), path)),
    operation: (await git.status(cwd)).operation,
  }))
  rpc.method('conflicts.take', File.extend({ side: z.enum(['ours', 'theirs']) }), ({ cwd, path, side }) =>
    git.perform(cwd, 'resolve', async (job) => (await load()).take(job, path, side)),
  )
  rpc.method('conflicts.continue', Place, ({ cwd }) =>
    git.perform(cwd, 'resolve', async (job) => (await load()).goOn(job)),
  )
  rpc.method('conflicts.abort', Place, ({ cwd }) =>
    git.perform(cwd, 'resolve', async (job) => (await load()).abort(job)),
  )
}
