import { basename, dirname } from 'node:path'
import { type Agent, type CheckpointGap, type FileChange, type ToolExecution, type Workspace } from '#sdk'
import { isWithin, tempFolderOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { aroundUserChanges, attribute, type Attributed } from './attribution.ts'
import { editorMarksOf, weighAuthors } from './authorship.ts'
import { readCommands } from './command-reading.ts'
import { withWholeDatabases } from './databases.ts'
import { versionsLost, withDiscardedSaves } from './discarded-saves.ts'
import type { Disk } from './disk.ts'
import { watchFiles } from './glimpses.ts'
import { logChanges, logLateChanges } from './ledger.ts'
import { withoutOtherWorktrees } from './other-worktrees.ts'
import { repositoryOf, workTreeReachedBy } from './repositories.ts'
import { type Scanner, withMissingFolders } from './scanner.ts'
import { outputFolderAt, sharedIn, sightingAt, workTreeIn } from './snapshot-lookups.ts'
import { blobOf, mayChangeAnyFile } from './states.ts'
import { type Baseline, type Glimpse, type Store, type StoredCall, USER } from './store.ts'
import { keepVersions } from './versions.ts'

const HEARTBEAT_MS = 1000
/** How long after its last heartbeat a killed call may still have been writing. */
const DYING_MS = 2 * HEARTBEAT_MS

export type Call = Pick<ToolExecution, 'agent' | 'callId' | 'effects'> &
  Partial<ToolExecution> & {
    /** The commands of the session's background jobs, which write meanwhile. */
    jobs?: string[]
    /** Where its commands can write. */
    writable?: string[] | 'everything'
    /** It stands for the time between calls, in which only those jobs run. */
    isBetweenCalls?: true
  }

export interface Recording {
  /** What the call could destroy for good: files and folders as they are shown, or `.` for the whole workspace. */
  exposed: string[]
  /** When the call is over. */
  finish(this: void): Promise<void>
  /** If the call does not run. */
  cancel(this: void): void
}

interface Ending {
  durationMs: number
  deadline?: number
  gaps: CheckpointGap[]
}

/** Looks at the files before and after a call, and logs the difference. */
export class Recorder {
  private readonly recoveries = new WeakMap<Agent, Promise<void>>()
  /** The work tree above the workspace that a session's last command, or a job that still runs, can write to. */
  private readonly workTrees = new WeakMap<Agent, string | undefined>()

  constructor(
    private readonly store: Store,
    private readonly diskOf: (workspace: Workspace) => Disk,
    private readonly scanner: Scanner,
  ) {}

  /** Resolves once the call may start. */
  async begin(call: Call, turn: number): Promise<Recording> {
    const { agent, callId, effects, signal, progress, jobs = [], writable, isBetweenCalls } = call
    const { store } = this
    const disk = this.diskOf(agent.workspace)
    const scans = isBetweenCalls ?? mayChangeAnyFile(effects)
    const named = await withMissingFolders(disk, await pathsToCover(agent, effects, disk))
    const id = store.begin({ session: agent.id, turn, callId, root: disk.workspace.address, scans, named })
    const gaps: CheckpointGap[] = call.arguments?.run_in_background === true ? [{ reason: 'background' }] : []
    const exposed: string[] = []
    let stopWatching: (() => Promise<void>) | undefined
    try {
      const own = effects.flatMap((effect) => (effect.kind === 'run' ? [effect.command] : []))
      const commands = effects.some(({ kind }) => kind === 'unknown') ? undefined : [...own, ...jobs]
      const startsInRoot =
        jobs.length === 0 && effects.every((effect) => effect.kind !== 'run' || effect.cwd === disk.workspace.root)
      const baseline: Baseline = {
        named: [],
        commands,
        startsInRoot,
        isBetweenCalls,
        leavesJobs: jobs.length + gaps.length > 0,
      }
      for (const path of named) baseline.named.push({ path, before: await disk.look(path) })
      for (const { path, before } of baseline.named) if (before?.kind === 'uncovered') exposed.push(path)
      if (scans || baseline.named.some(({ before }) => before?.kind === 'folder')) {
        const byJobs = jobs.length > 0 ? this.workTrees.get(agent) : undefined
        const workTree = byJobs ?? (writable && (await workTreeReachedBy(disk, writable)))
        if (scans) this.workTrees.set(agent, workTree)
        const last = jobs.length > 0 ? this.scanner.latest.get(disk.workspace.address) : undefined
        const latest = workTreeIn(disk.blobs.tree(last), disk.workspace.root) === workTree ? last : undefined
        const taken =
          isBetweenCalls && latest
            ? { tree: latest, exposed: [] }
            : await this.scanner.scan(disk, { workTree, signal, progress })
        // A job writes at any time, so each look goes on from the last and leaves no moment out.
        baseline.tree = taken && (latest ?? taken.tree)
        exposed.push(...(taken?.exposed ?? [disk.workspace.root]))
        if (!taken) gaps.push({ reason: 'huge-workspace' })
      }
      const command = scans && baseline.tree && (await readCommands(disk.workspace, commands, startsInRoot))
      baseline.takenAt = Date.now()
      store.setBaseline(id, baseline)
      if (command && !command.writesNothing)
        stopWatching = watchFiles(disk, this.scanner, {
          tree: baseline.tree!,
          command,
          isBetweenCalls: Boolean(isBetweenCalls),
          onSeen: (glimpses) => store.setBaseline(id, { ...baseline, glimpses }),
        })
    } catch (error) {
      store.end(id, [])
      throw error
    }

    const started = Date.now()
    const heartbeat = setInterval(() => {
      try {
        store.touch(id)
      } catch {
        // Without it, recovery only asks about more files.
      }
    }, HEARTBEAT_MS).unref()
    return {
      exposed: exposed.map((path) => disk.at(path).displayPath),
      finish: async () => {
        const ending = { durationMs: Date.now() - started, gaps }
        await stopWatching?.()
        await this.finish(agent, id, ending).finally(() => clearInterval(heartbeat))
      },
      cancel() {
        void stopWatching?.()
        clearInterval(heartbeat)
        store.end(id, [])
      },
    }
  }

  /** Finishes calls that were left open. What changed after they were over is not taken for their work. */
  recover(agent: Agent, which: 'unfinished' | 'abandoned'): Promise<void> {
    // Calls that run side by side must not both finish the same one.
    const recovery = (this.recoveries.get(agent) ?? Promise.resolve()).then(async () => {
      for (const { id, alive, started } of this.store[which](agent.id))
        await this.finish(agent, id, { durationMs: alive - started, deadline: alive + DYING_MS, gaps: [] })
    })
    this.recoveries.set(
      agent,
      recovery.catch(() => undefined),
    )
    return recovery
  }

  /** If it fails, as when the call has filled the disk, the call stays open for `recover`. */
  private async finish(agent: Agent, id: number, { durationMs, deadline, gaps }: Ending): Promise<void> {
    const { store } = this
    const disk = this.diskOf(agent.workspace)
    const { root } = disk.workspace
    const own: Attributed[] = []
    try {
      const call = store.call(id)
      if (!call?.baseline) return store.end(id, [])
      const shared = sharedIn(disk.blobs.tree(call.baseline.tree))
      const top = workTreeIn(disk.blobs.tree(call.baseline.tree), root) ?? root
      const rest = top === root ? undefined : sightingAt(disk.blobs, root, call.baseline.tree!, top)
      const changes: FileChange[] = []
      const { differences, versions } = await this.findings(disk, call, durationMs, gaps)
      for (const difference of differences) {
        const { path: absolute, before, after, contested, unsure, earlier } = difference
        const path = disk.at(absolute).displayPath
        own.push(difference)
        const isPlain = !call.named.includes(absolute) && !difference.database && !repositoryOf(absolute, top, shared)
        const built = isPlain ? outputFolderAt(disk.blobs, root, call.baseline.tree, absolute) : undefined
        const output = built && disk.at(built).displayPath
        // What a build adds destroys nothing.
        if (output && !before) continue
        if (output && (before?.kind === 'uncovered' || after?.kind === 'uncovered')) {
          if (!gaps.some((gap) => 'path' in gap && gap.path === output)) gaps.push({ reason: 'ignored', path: output })
        } else if (before?.kind === 'uncovered')
          gaps.push({ reason: before.reason, path, ...(!after && { isGone: true }) })
        else if (after?.kind === 'uncovered') gaps.push({ reason: after.reason, path, ...(!before && { isNew: true }) })
        else {
          const hasMoved = call.root !== disk.workspace.address
          const late = hasMoved || (deadline !== undefined && (await disk.changedAt(absolute)) > deadline)
          const folder = call.named.includes(absolute) ? undefined : repositoryOf(absolute, top, shared)
          const repository = folder && disk.at(folder).displayPath
          const database = difference.database && disk.at(difference.database).displayPath
          // Git may have moved work from the files that are not covered into the repository, which then has the only copy.
          const isOnlyCopy = rest?.kind === 'uncovered' && folder !== undefined && folder === shared
          if (isOnlyCopy && !gaps.some((gap) => 'path' in gap && gap.path === top))
            gaps.push({ reason: rest.reason, path: top })
          const doubts = { contested: contested || late || isOnlyCopy || undefined, unsure }
          changes.push({ path, before, after, ...doubts, earlier, repository, database, output })
        }
      }
      keepVersions(store, disk, agent, call.turn, versions)
      const record = { turn: call.turn, callId: call.callId, changes, gaps }
      if (deadline === undefined) {
        logChanges(agent.session, record)
        store.touch(id)
      } else logLateChanges(agent.session, record, call.started)
      store.end(id, own)
    } catch (error) {
      store.abandon(id)
      throw error
    }
  }

  /** The call's own changes, and the versions that it replaced besides. */
  private async findings(
    disk: Disk,
    call: StoredCall,
    durationMs: number,
    gaps: CheckpointGap[],
  ): Promise<{ differences: Attributed[]; versions: Glimpse[] }> {
    const { blobs, workspace } = disk
    const baseline = call.baseline!
    const mayOpen = !baseline.leavesJobs && this.store.overlapping(call).every(({ ended }) => ended)
    const { differences, tree } = await this.scanner.differences(disk, baseline, gaps, { mayOpen })
    const others = this.store.overlapping(call)
    if (!baseline.tree || !tree) return { differences: attribute(call, differences, others), versions: [] }

    const shared = sharedIn(blobs.tree(tree))
    const top = workTreeIn(blobs.tree(tree), workspace.root) ?? workspace.root
    const split = await aroundUserChanges(differences, others, {
      before: (path) => sightingAt(blobs, workspace.root, baseline.tree!, path),
      now: (path) =>
        disk
          .look(path, {
            isPrivate: true,
            generous: true,
            mayOpen,
            repository: repositoryOf(path, top, shared),
          })
          .catch(() => sightingAt(blobs, workspace.root, tree, path)),
    })
    const attributed = await withoutOtherWorktrees(disk, attribute(call, split, others, shared), (path) =>
      repositoryOf(path, top, shared),
    )
    const { glimpses = [] } = baseline
    if (!call.scans || attributed.length + glimpses.length === 0) return { differences: attributed, versions: [] }
    const isBuildOutput = (path: string): boolean => Boolean(outputFolderAt(blobs, workspace.root, baseline.tree, path))
    const isMarked = (path: string): boolean =>
      [baseline.tree!, tree].some((each) => blobOf(sightingAt(blobs, workspace.root, each, path)))
    const authorOf = await weighAuthors(disk, {
      commands: baseline.commands,
      startsInRoot: Boolean(baseline.startsInRoot),
      isBetweenCalls: Boolean(baseline.isBetweenCalls),
      started: baseline.takenAt ?? call.started,
      durationMs,
      differences,
      isInRepository: (path) => Boolean(repositoryOf(path, top, shared)),
      isBuildOutput,
      isOpenInEditor: (path) => editorMarksOf(basename(path)).some((mark) => isMarked(join(dirname(path), mark))),
    })
    const weighed = attributed.flatMap((difference): Attributed[] => {
      const author = call.named.includes(difference.path) ? 'own' : authorOf(difference)
      if (author === 'other') return []
      return [author === 'own' ? difference : { ...difference, [author]: true }]
    })
    const isPlain = ({ path }: { path: string }): boolean => isWithin(top, path) && !repositoryOf(path, top, shared)
    const look = (path: string): Attributed => ({
      path,
      before: sightingAt(blobs, workspace.root, baseline.tree!, path),
      after: sightingAt(blobs, workspace.root, tree, path),
    })
    const accountedFor = new Set(
      others
        .filter(({ session }) => session === USER || session === call.session)
        .flatMap((other) => other.differences.map(({ path }) => path)),
    )
    const own = await withDiscardedSaves(
      disk,
      [...weighed.filter((each) => !isPlain(each)), ...withWholeDatabases(blobs, weighed.filter(isPlain), look)],
      glimpses.filter(({ path }) => !accountedFor.has(path)),
      look,
    )
    const recorded = [...differences, ...own, ...others.flatMap((other) => other.differences)]
    return { differences: own, versions: await versionsLost(blobs, glimpses, recorded, look) }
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
