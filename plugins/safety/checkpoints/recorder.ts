import { dirname } from 'node:path'
import { type Agent, type CheckpointGap, codeOf, type FileChange, type ToolExecution } from '#sdk'
import { isWithin, tempFolderOf } from '#sdk/node'
import { attribute, type Attributed } from './attribution.ts'
import type { Disk } from './disk.ts'
import { RuleBook } from './ignore-rules.ts'
import { logChanges } from './ledger.ts'
import { compare, snapshot, type SnapshotOptions } from './snapshot.ts'
import { type Difference, same } from './states.ts'
import type { Baseline, Store, StoredCall } from './store.ts'

const HEARTBEAT_MS = 1000
/** How long after its last heartbeat a killed call may still have been writing. */
const DYING_MS = 2 * HEARTBEAT_MS
const HUGE_VERDICT_MS = 10 * 60_000

type Call = Pick<ToolExecution, 'agent' | 'callId' | 'effects' | 'arguments'> & Partial<ToolExecution>
type Limits = Pick<SnapshotOptions, 'maxFiles' | 'maxBytes'>

/** Looks at the files before and after a call, and logs the difference. */
export class Recorder {
  private readonly workspaces = new Map<string, { ruleBook: RuleBook; hugeUntil: number }>()

  constructor(
    private readonly store: Store,
    private readonly diskOf: (agent: Agent) => Disk,
    private readonly limits: Limits,
  ) {}

  /** Resolves, once the call may start, to what must be called when it is over. */
  async begin(
    { agent, callId, effects, signal, progress, arguments: args }: Call,
    turn: number,
  ): Promise<() => Promise<void>> {
    const { store } = this
    const disk = this.diskOf(agent)
    const scans = effects.some(({ kind }) => kind === 'run' || kind === 'unknown')
    const written = await pathsToCover(agent, effects, disk)
    const named = [...new Set((await Promise.all(written.map((path) => withMissingFolders(disk, path)))).flat())]
    const id = store.begin({ session: agent.id, turn, callId, root: disk.workspace.address, scans, named })
    const gaps: CheckpointGap[] = args.run_in_background === true ? [{ reason: 'background' }] : []
    try {
      const baseline: Baseline = { named: [] }
      for (const path of named) baseline.named.push({ path, before: await disk.look(path) })
      if (scans || baseline.named.some(({ before }) => before?.kind === 'folder')) {
        baseline.tree = await this.snapshot(disk, gaps, {
          previous: store.head(disk.workspace.address),
          sticky: false,
          signal,
          progress,
        })
      }
      store.setBaseline(id, baseline)
      logChanges(agent.session, { turn, callId, changes: [], gaps })
    } catch (error) {
      store.end(id, [])
      throw error
    }

    const heartbeat = setInterval(() => {
      try {
        store.touch(id)
      } catch {
        // Without it, recovery only asks about more files.
      }
    }, HEARTBEAT_MS).unref()
    return () => this.finish(agent, id, Infinity).finally(() => clearInterval(heartbeat))
  }

  /** Finishes the calls that a dead process left open. What changed after it died is not taken for their work. */
  async recover(agent: Agent): Promise<void> {
    for (const { id, alive } of this.store.unfinished(agent.id)) await this.finish(agent, id, alive + DYING_MS)
  }

  private async finish(agent: Agent, id: number, deadline: number): Promise<void> {
    const { store } = this
    const disk = this.diskOf(agent)
    const gaps: CheckpointGap[] = []
    let own: Attributed[] = []
    try {
      const call = store.call(id)
      if (!call) return
      own = attribute(call, await this.differences(disk, call, gaps), store.overlapping(call))
      const changes: FileChange[] = []
      for (const { path: absolute, before, after, contested } of own) {
        const path = disk.at(absolute).displayPath
        if (before?.kind === 'uncovered') gaps.push({ reason: before.reason, path })
        else if (after?.kind === 'uncovered') gaps.push({ reason: after.reason, path })
        else {
          const late = deadline < Infinity && (await disk.changedAt(absolute)) > deadline
          changes.push({ path, before, after, contested: contested || late || undefined })
        }
      }
      logChanges(agent.session, { turn: call.turn, callId: call.callId, changes, gaps })
      if (deadline === Infinity) store.touch(id)
    } finally {
      store.end(id, own)
    }
  }

  private async differences(disk: Disk, { baseline }: StoredCall, gaps: CheckpointGap[]): Promise<Difference[]> {
    if (!baseline) return []
    const tree = baseline.tree && (await this.snapshot(disk, gaps, { previous: baseline.tree, sticky: true }))
    const scanned = tree ? [...compare(disk.blobs, disk.workspace.root, baseline.tree, tree)] : []
    const found = new Map(scanned.map((difference) => [difference.path, difference]))
    for (const { path, before } of baseline.named) found.set(path, { path, before, after: await disk.look(path) })
    return [...found.values()].filter(({ before, after }) => !same(before, after))
  }

  /** Nothing, and a gap, if the workspace is too large. */
  private async snapshot(
    disk: Disk,
    gaps: CheckpointGap[],
    options: Pick<SnapshotOptions, 'previous' | 'sticky' | 'signal' | 'progress'>,
  ): Promise<string | undefined> {
    const { address } = disk.workspace
    const known = this.workspaces.get(address) ?? { ruleBook: new RuleBook(), hugeUntil: 0 }
    this.workspaces.set(address, known)
    try {
      if (Date.now() > known.hugeUntil) {
        const tree = await snapshot(disk, { ...this.limits, ...options, ruleBook: known.ruleBook })
        this.store.setHead(address, tree)
        return tree
      }
    } catch (error) {
      if (codeOf(error) !== 'HUGE_WORKSPACE') throw error
      known.hugeUntil = Date.now() + HUGE_VERDICT_MS
    }
    gaps.push({ reason: 'huge-workspace' })
    return undefined
  }
}

/** Not temporary files, and not a folder outside the workspace that is made so that a command can be let into it. */
async function pathsToCover({ id, workspace }: Agent, effects: Call['effects'], disk: Disk): Promise<string[]> {
  const isCommand = effects.some(({ kind }) => kind === 'run')
  const paths: string[] = []
  for (const effect of effects) {
    if (effect.kind !== 'write' || isWithin(tempFolderOf(workspace, id), effect.path)) continue
    if (effect.inside || !isCommand || (await workspace.fs.inspect(disk.at(effect.path)))) paths.push(effect.path)
  }
  return paths
}

/** A path, and the folders that writing it would create. */
async function withMissingFolders(disk: Disk, path: string): Promise<string[]> {
  const folder = dirname(path)
  const exists = folder === path || (await disk.workspace.fs.inspect(disk.at(folder)))
  return exists ? [path] : [...(await withMissingFolders(disk, folder)), path]
}
