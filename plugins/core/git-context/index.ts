import { dirname } from 'node:path'
import type { Context, Policy, Workspace } from '#sdk'
import { join } from '#sdk/node/paths'
import { oncePerTurn } from '#sdk/shared'

export const name = 'git-context'
export const inject = ['systemPrompt', 'sessionProjections', 'policy']

/** Tells the model the state of the workspace's repository, as it stands when each turn starts. */
export function apply(ctx: Context): void {
  const { systemPrompt, sessionProjections, policy } = ctx
  const stateOf = oncePerTurn(sessionProjections, ({ workspace }) => readState(workspace, policy))
  systemPrompt.context({ name: 'git', order: 50, text: ({ agent }) => stateOf(agent) })
}

async function readState(workspace: Workspace, policy: Policy): Promise<string | undefined> {
  const top = await findRepository(workspace)
  if (top === undefined) return undefined
  const denied = policy.readDenials(workspace)
  return denied(join(top, '.git')) ? undefined : (await import('./describe.ts')).describeGit(workspace, top, denied)
}

function withAncestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...withAncestors(dirname(folder))]
}

/** The nearest folder with a `.git`. Outside a repository, this spares starting git at all. */
async function findRepository({ fs, root }: Workspace): Promise<string | undefined> {
  const folders = withAncestors(root)
  const entries = await Promise.allSettled(
    folders.map(async (folder) => fs.stat(await fs.resolve(join(folder, '.git'), { cwd: root }))),
  )
  return folders[entries.findIndex((entry) => entry.status === 'fulfilled' && entry.value)]
}
