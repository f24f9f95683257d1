import { z } from 'zod'
import type { Context, GitOutcome } from '#sdk'
import type { Branch } from './branches.ts'

export const name = 'git-branches'
export const inject = ['git', 'rpc', 'workspaces']

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** From the present commit, or from the branch `from`. It is then checked out. */
    'branches.create'(input: { cwd: string; name: string; from?: string }): void
    /**
     * A remote branch gets a local one that follows it. Throws GIT_DIRTY if changes are in the way and are not to be
     * stashed, and GIT_LOOSE if commits that are on no branch would be left, unless the user agreed to `leave` them.
     */
    'branches.switch'(input: { cwd: string; ref: string; stash?: boolean; leave?: boolean }): { stashed: boolean }
    'branches.merge'(input: { cwd: string; ref: string; stash?: boolean }): GitOutcome
    /** How many of a branch's commits no other branch or tag has. */
    'branches.unshared'(input: { cwd: string; ref: string }): number
    /** Refused if more commits would go than the user agreed to `lose`. Returns where the branch was. */
    'branches.delete'(input: { cwd: string; ref: string; lose: number }): string
  }
  interface RpcFeeds {
    /** The newest first. */
    'branches.list'(input: { cwd: string }): Branch[]
  }
}

export function apply({ git, rpc, workspaces }: Context): void {
  const load = (): Promise<typeof import('./branches.ts')> => import('./branches.ts')
  const Place = z.object({ cwd: z.string() })
  const ref = z.string().regex(/^refs\/(heads|remotes)\/./)
  const Named = Place.extend({ ref })
  const Moving = Named.extend({ stash: z.boolean().optional() })

  rpc.state('branches.list', Place, async ({ cwd }) => (await load()).listBranches(workspaces.of(cwd)), git.follow)
  rpc.method('branches.create', Place.extend({ name: z.string().max(200), from: ref.optional() }), (input) =>
    git.perform(input.cwd, 'branch', async (job) => (await load()).createBranch(job, input)),
  )
  rpc.method('branches.switch', Moving.extend({ leave: z.boolean().optional() }), (input) =>
    git.perform(input.cwd, 'switch', async (job) => (await load()).switchBranch(job, input)),
  )
  rpc.method('branches.merge', Moving, (input) =>
    git.perform(input.cwd, 'merge', async (job) => (await load()).mergeBranch(job, input)),
  )
  rpc.method('branches.unshared', Named, async (input) => (await load()).unshared(workspaces.of(input.cwd), input.ref))
  rpc.method('branches.delete', Named.extend({ lose: z.int().min(0) }), (input) =>
    git.perform(input.cwd, 'branch', async (job) => (await load()).deleteBranch(job, input)),
  )
}
