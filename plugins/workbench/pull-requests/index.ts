import { z } from 'zod'
import { type Context, MAX_COMMIT_MESSAGE_CHARS } from '#sdk'
import type { Created } from './gh.ts'
import type { Proposal } from './proposal.ts'

export const name = 'pull-requests'
export const inject = ['git', 'rpc', 'workspaces']

const Place = z.object({ cwd: z.string() })
const Request = Place.extend({
  branch: z.string(),
  base: z.string().min(1).max(1000),
  title: z.string().trim().min(1).max(256),
  body: z.string().max(MAX_COMMIT_MESSAGE_CHARS),
  draft: z.boolean(),
})
export type Request = z.infer<typeof Request>

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** For the branch that is checked out. It asks no server. */
    'pullRequests.propose'(input: { cwd: string }): Proposal
    /** Through `gh`, which is told to push nothing. */
    'pullRequests.create'(input: Request): Created
  }
}

export function apply({ git, rpc, workspaces }: Context): void {
  async function propose({ cwd }: { cwd: string }): Promise<Proposal> {
    return (await import('./proposal.ts')).propose(workspaces.of(cwd), await git.status(cwd))
  }

  rpc.method('pullRequests.propose', Place, propose)
  rpc.method('pullRequests.create', Request, (request) =>
    git.perform(request.cwd, 'pullRequest', async (job) =>
      (await import('./gh.ts')).createWithGh(job, await propose(request), request),
    ),
  )
}
