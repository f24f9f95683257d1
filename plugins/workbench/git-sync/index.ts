import { z } from 'zod'
import type { Context, GitOutcome } from '#sdk'
import type { Destination } from './remotes.ts'

export const name = 'git-sync'
export const inject = ['git', 'rpc', 'workspaces']

const Place = z.object({ cwd: z.string() })
const word = z.string().min(1).max(1000)
const Pull = Place.extend({ branch: word, how: z.enum(['merge', 'rebase']).optional(), stash: z.boolean().optional() })
const Push = Place.extend({
  branch: word,
  remote: word,
  /** The branch's name on the remote. */
  to: word,
  /** Forces the push, as long as the remote branch is still at this commit. */
  replace: z
    .string()
    .regex(/^[\da-f]{40,64}$/)
    .optional(),
})
export type Pull = z.infer<typeof Pull>
export type Push = z.infer<typeof Push>

declare module '#sdk/rpc' {
  interface RpcMethods {
    'sync.destination'(input: { cwd: string; remote?: string }): Destination
    /** Under the name `origin`. */
    'sync.addRemote'(input: { cwd: string; url: string }): void
    'sync.setAddress'(input: { cwd: string; remote: string; url: string }): void
    /** Without a remote, all of them. */
    'sync.fetch'(input: { cwd: string; remote?: string }): void
    /** The second half of a pull. Throws GIT_DIVERGED if both sides have commits, and nothing says `how` to join them. */
    'sync.integrate'(input: Pull): GitOutcome
    'sync.push'(input: Push): void
  }
}

export function apply({ git, rpc, workspaces }: Context): void {
  const load = (): Promise<typeof import('./remotes.ts')> => import('./remotes.ts')
  rpc.method('sync.destination', Place.extend({ remote: word.optional() }), async ({ cwd, remote }) =>
    (await load()).destinationOf(workspaces.of(cwd), await git.status(cwd), remote),
  )
  rpc.method('sync.addRemote', Place.extend({ url: z.string().max(2000) }), ({ cwd, url }) =>
    git.perform(cwd, 'branch', async (job) => (await load()).addRemote(job, url.trim())),
  )
  rpc.method('sync.setAddress', Place.extend({ remote: word, url: z.string().max(2000) }), ({ cwd, remote, url }) =>
    git.perform(cwd, 'branch', async (job) => (await load()).setAddress(job, remote, url.trim())),
  )
  rpc.method('sync.fetch', Place.extend({ remote: word.optional() }), ({ cwd, remote }) =>
    git.perform(cwd, 'fetch', async (job) => (await load()).fetchFrom(job, remote)),
  )
  rpc.method('sync.integrate', Pull, (input) =>
    git.perform(input.cwd, 'merge', async (job) => (await load()).integrateUpstream(job, input)),
  )
  rpc.method('sync.push', Push, (input) =>
    git.perform(input.cwd, 'push', async (job) => (await load()).push(job, input)),
  )
}
