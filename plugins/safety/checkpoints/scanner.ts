import { dirname } from 'node:path'
import { type CheckpointGap, codeOf } from '#sdk'
import type { Disk, Keeping } from './disk.ts'
import { RuleBook } from './ignore-rules.ts'
import { Listings } from './listings.ts'
import { compare } from './snapshot-lookups.ts'
import { type Limits, type Snapshot, snapshot, type SnapshotOptions } from './snapshot.ts'
import { blobOf, type Difference, same } from './states.ts'
import type { Baseline, Store } from './store.ts'

const HUGE_VERDICT_MS = 10 * 60_000

type Known = Pick<SnapshotOptions, 'listings' | 'ruleBook' | 'tooLarge'>

/** Takes the snapshots of every workspace, each building on the one before. */
export class Scanner {
  private readonly workspaces = new Map<string, Known>()

  /** Each workspace's last snapshot, unless the attempt failed. */
  readonly latest = new Map<string, string>()

  constructor(
    private readonly store: Store,
    private readonly limits: Limits,
  ) {}

  /** Nothing if the workspace is too large. */
  scan(disk: Disk, options?: Pick<SnapshotOptions, 'workTree' | 'signal' | 'progress'>): Promise<Snapshot | undefined> {
    return this.snapshot(disk, { ...options, previous: this.store.head(disk.workspace.address), sticky: false })
  }

  async differences(
    disk: Disk,
    baseline: Baseline,
    gaps: CheckpointGap[],
    { isPrivate, mayOpen }: Keeping,
  ): Promise<{ differences: Difference[]; tree?: string }> {
    const tree = baseline.tree && (await this.snapshot(disk, { previous: baseline.tree, sticky: true, mayOpen }))?.tree
    if (baseline.tree && !tree) gaps.push({ reason: 'huge-workspace' })
    const scanned = tree ? [...compare(disk.blobs, disk.workspace.root, baseline.tree, tree)] : []
    const found = new Map(scanned.map((difference) => [difference.path, difference]))
    for (const { path, before } of baseline.named)
      found.set(path, { path, before, after: await disk.look(path, { isPrivate, generous: Boolean(blobOf(before)) }) })
    return { differences: [...found.values()].filter(({ before, after }) => !same(before, after)), tree }
  }

  /** Goes on from `previous` while a command runs. No other snapshot builds on it. */
  async glimpse(
    disk: Disk,
    previous: string,
    passOver: (path: string) => boolean,
    signal: AbortSignal,
  ): Promise<string> {
    const options = { ...this.limits, ...this.knownOf(disk), previous, passOver, signal, sticky: true }
    return (await snapshot(disk, options)).tree
  }

  private knownOf({ workspace: { address } }: Disk): Known {
    const known = this.workspaces.get(address) ?? {
      listings: new Listings(),
      ruleBook: new RuleBook(),
      tooLarge: new Map<string, number>(),
    }
    this.workspaces.set(address, known)
    return known
  }

  private async snapshot(
    disk: Disk,
    options: Pick<SnapshotOptions, 'previous' | 'sticky' | 'mayOpen' | 'workTree' | 'signal' | 'progress'>,
  ): Promise<Snapshot | undefined> {
    const { address, root } = disk.workspace
    const known = this.knownOf(disk)
    this.latest.delete(address)
    if (!options.sticky && Date.now() < (known.tooLarge.get(root) ?? 0)) return undefined
    try {
      const taken = await snapshot(disk, { ...this.limits, ...options, ...known })
      this.store.setHead(address, taken.tree)
      this.latest.set(address, taken.tree)
      return taken
    } catch (error) {
      if (codeOf(error) !== 'HUGE_WORKSPACE') throw error
      known.tooLarge.set(root, Date.now() + HUGE_VERDICT_MS)
      return undefined
    }
  }
}

/** The paths, and the folders that writing them would create. */
export async function withMissingFolders(disk: Disk, paths: string[]): Promise<string[]> {
  async function chainTo(path: string): Promise<string[]> {
    const folder = dirname(path)
    const exists = folder === path || (await disk.workspace.fs.inspect(disk.at(folder)))
    return exists ? [path] : [...(await chainTo(folder)), path]
  }
  return [...new Set((await Promise.all(paths.map(chainTo))).flat())]
}
