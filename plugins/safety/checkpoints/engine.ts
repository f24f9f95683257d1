// All that a turn which only reads never loads.
import type { Agent, Conflict, Context, RevertOutcome, RevertRequest, Workspace } from '#sdk'
import type { Config } from './config.ts'
import { Disk } from './disk.ts'
import { planRevert } from './plan.ts'
import { Recorder } from './recorder.ts'
import { revert } from './revert.ts'
import { Store } from './store.ts'

const MIB = 1024 * 1024

export interface Engine {
  store: Store
  recorder: Recorder
  diskOf(workspace: Workspace): Disk
  conflicts(agent: Agent, request: RevertRequest): Promise<Conflict[]>
  revert(agent: Agent, request: RevertRequest, turn: number): Promise<RevertOutcome>
}

export function openEngine({ policy }: Pick<Context, 'policy'>, file: string, config: Config): Engine {
  const store = new Store(file)
  const diskOf = (workspace: Workspace): Disk =>
    new Disk(workspace, store.blobs, config.maxFileMiB * MIB, policy.readDenials(workspace))
  const limits = {
    maxFiles: config.maxFiles,
    maxBytes: config.maxWorkspaceMiB * MIB,
    maxHistoryBytes: config.maxHistoryMiB * MIB,
  }
  return {
    store,
    recorder: new Recorder(store, diskOf, limits),
    diskOf,
    async conflicts(agent, request) {
      const { conflicts, unsure } = await planRevert(diskOf(agent.workspace), agent, request)
      return [...conflicts, ...unsure]
    },
    revert: (agent, request, turn) => revert(store, diskOf(agent.workspace), agent, request, turn),
  }
}
