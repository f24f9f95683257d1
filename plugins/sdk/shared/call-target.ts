import type { Agent } from '../agent.ts'
import { BridleError } from '../errors.ts'
import type { ToolExecution } from '../tools.ts'
import type { FsTarget } from '../workspace.ts'

/** A path as an agent means it, which is as its commands would find it. */
export async function resolveFor(agent: Agent, path: string, signal?: AbortSignal): Promise<FsTarget> {
  const { fs, root } = agent.workspace
  const target = await fs.resolve(path, { cwd: root, signal })
  return (target.inside ? undefined : await agent.ctx.serial('fs/redirect', target, agent)) ?? target
}

/** The file that a call names, provided that it is still the one that was judged and shown. */
export async function targetOf(path: string, { agent, effects, signal }: ToolExecution<unknown>): Promise<FsTarget> {
  const target = await resolveFor(agent, path, signal)
  if (effects.some((effect) => 'path' in effect && effect.path === target.targetKey)) return target
  throw new BridleError(
    'FS_MOVED',
    `${path} now leads to ${target.targetKey}, which is not what was allowed. Try again.`,
  )
}
