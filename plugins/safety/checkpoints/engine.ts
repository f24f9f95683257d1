// All that a turn which only reads never loads.
import type { Agent, Conflict, Context, RevertOutcome, RevertRequest, UserChange, Workspace } from '#sdk'
import type { Config } from './config.ts'
import { Disk } from './disk.ts'
import { planRevert } from './plan.ts'
import { Recorder } from './recorder.ts'
import { revert } from './revert.ts'
import { Scanner } from './scanner.ts'
import { Store } from './store.ts'
import { beginUserChange } from './user-changes.ts'
import { restoreVersion } from './versions.ts'

const MIB = 1024 * 1024

export interface Engine {
  store: Store
  scanner: Scanner
  recorder: Recorder
  /** Resolves to what must be called when the change is over. */
  beginUserChange(workspace: Workspace, change: UserChange): Promise<() => Promise<void>>
  diskOf(workspace: Workspace): Disk
  conflicts(agent: Agent, request: RevertRequest): Promise<Conflict[]>
  revert(agent: Agent, request: RevertRequest, turn: number): Promise<RevertOutcome>
  restoreVersion(agent: Agent, version: { path: string; blob: string }, turn: number): Promise<void>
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
  const scanner = new Scanner(store, limits)
  return {
    store,
    scanner,
    beginUserChange: (workspace, change) => beginUserChange(store, scanner, diskOf(workspace), change),
    recorder: new Recorder(store, diskOf, scanner),
    diskOf,
    conflicts: async (agent, request) => (await planRevert(diskOf(agent.workspace), agent, request)).conflicts,
    revert: (agent, request, turn) => revert(store, diskOf(agent.workspace), agent, request, turn),
    restoreVersion: (agent, version, turn) => restoreVersion(store, diskOf(agent.workspace), agent, turn, version),
  }
}
