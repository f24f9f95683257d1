import { z } from 'zod'
import type { Context, GitOutcome } from '#sdk'
import type { Stash } from './stashes.ts'

export const name = 'git-stash'
export const inject = ['git', 'rpc', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Every change in the repository, with the untracked files. */
    'stash.save'(input: { cwd: string; message: string }): void
    /** A stash is named by its hash, since its number changes with each new one. */
    'stash.apply'(input: { cwd: string; hash: string; pop: boolean }): GitOutcome
    'stash.drop'(input: { cwd: string; hash: string }): void
  }
  interface RpcFeeds {
    'stash.list'(input: { cwd: string }): Stash[]
  }
}

export function apply({ git, rpc, workspaces }: Context): void {
  const load = (): Promise<typeof import('./stashes.ts')> => import('./stashes.ts')
  const Place = z.object({ cwd: z.string() })
  const Named = Place.extend({ hash: z.string() })

  rpc.state('stash.list', Place, async ({ cwd }) => (await load()).listStashes(workspaces.of(cwd)), git.follow)
  rpc.method('stash.save', Place.extend({ message: z.string().max(1000) }), ({ cwd, message }) =>
    git.perform(cwd, 'stash', async (job) => (await load()).save(job, message.trim())),
  )
  rpc.method('stash.apply', Named.extend({ pop: z.boolean() }), ({ cwd, hash, pop }) =>
    git.perform(cwd, 'stash', async (job) => (await load()).restore(job, hash, pop)),
  )
  rpc.method('stash.drop', Named, ({ cwd, hash }) =>
    git.perform(cwd, 'stash', async (job) => (await load()).drop(job, hash)),
  )
}
