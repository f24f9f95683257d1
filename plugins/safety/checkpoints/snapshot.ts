import { join } from 'node:path'
import { BridleError, type FsNode } from '#sdk'
import type { Blobs, TreeEntry } from './blobs.ts'
import type { Disk } from './disk.ts'
import { isIgnored, type RuleBook, type Rules } from './ignore-rules.ts'
import { type Difference, same, type Sighting } from './states.ts'

const PARALLEL_READS = 32
const NOTICEABLE_READS = 2000
/** Clocks of file systems tick this slowly at worst. A file changed within a tick can change again unnoticed. */
const CLOCK_TICK_MS = 2000

export interface SnapshotOptions {
  /** An earlier snapshot. A file that has not changed since is not read. */
  previous?: string
  /** Go on covering what `previous` covers, even if it is ignored by now. */
  sticky: boolean
  ruleBook: RuleBook
  maxFiles: number
  maxBytes: number
  signal?: AbortSignal
  progress?(text: string): void
}

interface Draft {
  kind: 'draft'
  previous?: string
  entries: Map<string, TreeEntry | Draft>
}

/** Stores the workspace as it is and returns its tree. Throws HUGE_WORKSPACE before it has copied anything. */
export async function snapshot(disk: Disk, options: SnapshotOptions): Promise<string> {
  const { ruleBook, signal } = options
  const { fs, root, bridleHome } = disk.workspace
  const settledBefore = Date.now() - CLOCK_TICK_MS
  const unread: { draft: Draft; name: string; path: string; node: FsNode }[] = []
  let [files, bytes] = [0, 0]

  async function walk(prefix: string, outer: Rules, previous?: string): Promise<Draft | TreeEntry> {
    signal?.throwIfAborted()
    const folder = join(root, prefix.slice(0, -1))
    if (prefix && folder === bridleHome) return { kind: 'uncovered', reason: 'ignored', version: '' }
    const nodes = await fs.inspectDir(disk.at(folder)).catch((error: unknown) => {
      if (!prefix) throw error
    })
    if (!nodes) return { kind: 'uncovered', reason: 'unreadable', version: '' }

    const rules = await ruleBook.within(disk, outer, prefix, nodes.get('.gitignore'))
    const known = disk.blobs.tree(previous)
    const draft: Draft = { kind: 'draft', previous, entries: new Map() }
    for (const [name, node] of nodes) {
      if (node.type === 'other' || isPlaceholder(name, node)) continue
      const old = known.get(name)
      const untouched = old && 'blob' in old && old.version === node.version
      const held = untouched || (options.sticky && old && old.kind !== 'uncovered')
      if (!held && isIgnored(rules, prefix, name, node)) {
        const version = node.type === 'directory' ? '' : node.version
        draft.entries.set(name, { kind: 'uncovered', reason: 'ignored', version })
        continue
      }
      files++
      if (node.type === 'file' && node.size <= disk.maxFileBytes) bytes += node.size
      if (files > options.maxFiles || bytes > options.maxBytes) {
        throw new BridleError('HUGE_WORKSPACE', `${root} is too large for checkpoints.`)
      }
      if (node.type === 'directory') {
        draft.entries.set(name, await walk(`${prefix}${name}/`, rules, old?.kind === 'folder' ? old.tree : undefined))
      } else if (untouched) draft.entries.set(name, old)
      else unread.push({ draft, name, path: join(folder, name), node })
    }
    return draft
  }

  async function read({ draft, name, path, node }: (typeof unread)[number]): Promise<void> {
    const found = await disk.keep(path, node)
    const version = node.changedAt < settledBefore ? node.version : undefined
    if (found.kind !== 'folder') draft.entries.set(name, found.kind === 'uncovered' ? found : { ...found, version })
  }

  const top = (await walk('', await ruleBook.outermost(disk), options.previous)) as Draft
  if (unread.length > NOTICEABLE_READS) options.progress?.(`[Copying ${unread.length} files first, for undo.]\n`)
  while (unread.length > 0) {
    signal?.throwIfAborted()
    await Promise.all(unread.splice(-PARALLEL_READS).map(read))
  }
  return seal(disk.blobs, top)
}

/** While a command runs, the sandbox shows empty read-only dotfiles in place of those that it must not create. */
function isPlaceholder(name: string, { type, size, mode }: FsNode): boolean {
  return size === 0 && type === 'file' && (mode & 0o222) === 0 && name.startsWith('.')
}

function seal(blobs: Blobs, { previous, entries }: Draft): string {
  const known = blobs.tree(previous)
  const tree = new Map<string, TreeEntry>()
  let unchanged = known.size === entries.size
  for (const [name, drafted] of entries) {
    const entry: TreeEntry = drafted.kind === 'draft' ? { kind: 'folder', tree: seal(blobs, drafted) } : drafted
    const old = known.get(name)
    unchanged &&= entry === old || JSON.stringify(entry) === JSON.stringify(old)
    tree.set(name, entry)
  }
  return previous && unchanged ? previous : blobs.putTree(tree)
}

/** Where two snapshots of a folder differ. Nothing is said of what lies in a folder that either left out. */
export function* compare(blobs: Blobs, folder: string, from?: string, to?: string): Iterable<Difference> {
  if (from === to) return
  const [earlier, later] = [blobs.tree(from), blobs.tree(to)]
  for (const name of new Set([...earlier.keys(), ...later.keys()])) {
    const [before, after] = [earlier.get(name), later.get(name)]
    if (before === after) continue
    const path = join(folder, name)
    if (!same(before, after)) yield { path, before: sightingOf(before), after: sightingOf(after) }
    if (before?.kind !== 'uncovered' && after?.kind !== 'uncovered')
      yield* compare(blobs, path, treeOf(before), treeOf(after))
  }
}

function treeOf(entry: TreeEntry | undefined): string | undefined {
  return entry?.kind === 'folder' ? entry.tree : undefined
}

function sightingOf(entry: TreeEntry | undefined): Sighting {
  if (!entry || entry.kind === 'uncovered') return entry
  return entry.kind === 'folder' ? { kind: 'folder' } : { kind: entry.kind, blob: entry.blob, mode: entry.mode }
}
