import { basename } from 'node:path'
import { BridleError, type FsNode } from '#sdk'
import { join, relative, separatorIn } from '#sdk/node/paths'
import type { TreeEntry } from './blobs.ts'
import { type Disk, DRAFT_NAME, type Keeping, type Open } from './disk.ts'
import { divide, type Draft, seal } from './drafts.ts'
import { holdsOnlyRebuildable, isIgnored, isRebuildable, type RuleBook, type Rules } from './ignore-rules.ts'
import type { List, Listings } from './listings.ts'
import { isTransient, REPOSITORY_FOLDERS, sharedRepositoryOf } from './repositories.ts'
import { LEFT_OUT, sharedIn, treeOf, workTreeIn } from './snapshot-lookups.ts'

const PARALLEL_READS = 32
const NOTICEABLE = { files: 2000, bytes: 256 * 1024 * 1024 }
/** Clocks of file systems tick this slowly at worst. A file changed within a tick can change again unnoticed. */
const CLOCK_TICK_MS = 2000
/** The part of the workspace's limits that one ignored folder may take. */
const IGNORED_SHARE = 1 / 4
/** An ignored folder that a build writes to is covered while it is this small. */
const SMALL_OUTPUT = { files: 500, bytes: 32 * 1024 * 1024, filesInAll: 2000 }
const TOO_LARGE_VERDICT_MS = 10 * 60_000

export interface Limits {
  maxFiles: number
  maxBytes: number
  maxHistoryBytes: number
}

export interface SnapshotOptions extends Limits {
  /** An earlier snapshot. A file that has not changed since is not read. */
  previous?: string
  /** Go on covering what `previous` covers, even if it is ignored by now, or has grown. */
  sticky: boolean
  /** Look into what the call has made unreadable. Only while no command runs, as one could swap in a link. */
  mayOpen?: boolean
  /** The top of a repository above the workspace, to cover too. With `sticky`, `previous` decides. */
  workTree?: string
  /** Makes it a glimpse, which takes these paths, repositories and build output as they are in `previous`. */
  passOver?(this: void, path: string): boolean
  listings: Listings
  ruleBook: RuleBook
  /** Until when each folder that was found too large is taken to be so. */
  tooLarge: Map<string, number>
  signal?: AbortSignal
  progress?(text: string): void
}

export interface Snapshot {
  tree: string
  /** The files and folders that could be lost, and of which there is no copy. */
  exposed: string[]
}

/** A folder with limits of its own. If it is too large, the rest is still covered. */
interface Area extends Pick<Keeping, 'isPrivate' | 'repository'> {
  filesLeft: number
  bytesLeft: number
  isNew?: boolean
  isOutput?: true
}

interface Place {
  folder: string
  prefix: string
  rules: Rules
  area: Area
}

/** Stores the workspace as it is. Throws HUGE_WORKSPACE before it has copied anything. */
export function snapshot(disk: Disk, options: SnapshotOptions): Promise<Snapshot> {
  return options.listings.during(disk, (list) => disk.opening((open) => take(disk, options, list, open)))
}

async function take(disk: Disk, options: SnapshotOptions, list: List, open: Open): Promise<Snapshot> {
  const { ruleBook, passOver, signal, sticky, tooLarge, maxFiles, maxBytes, maxHistoryBytes } = options
  const { fs, root, origin, bridleHome } = disk.workspace
  const settledBefore = Date.now() - CLOCK_TICK_MS
  const unread: { draft: Draft; name: string; path: string; node: FsNode; keeping: Keeping; area: Area }[] = []
  let outputFilesLeft = SMALL_OUTPUT.filesInAll
  const exposed: string[] = []
  const askedAhead = new Map<string, Promise<Map<string, FsNode> | undefined>>()
  const overflow = new BridleError('HUGE_WORKSPACE', `${root} is too large for checkpoints.`)
  const growth = sticky ? 2 : 1
  const areaOf = (files: number, bytes: number): Area => ({ filesLeft: files * growth, bytesLeft: bytes * growth })
  const versionOf = (node: FsNode): string | undefined => (node.changedAt < settledBefore ? node.version : undefined)
  const historyIn = (repository: string): Area => ({
    ...areaOf(maxFiles, maxHistoryBytes),
    isPrivate: true,
    repository,
  })

  function spend(area: Area, files: number, bytes: number): void {
    area.filesLeft -= files
    area.bytesLeft -= bytes
    if (area.filesLeft < 0 || area.bytesLeft < 0) throw overflow
  }

  function leaveExposed(folder: string, reason: 'too-large' | 'unreadable'): TreeEntry {
    exposed.push(folder)
    return { kind: 'uncovered', reason, version: '' }
  }

  /** Lists a folder's folders all at once, where each would cost a round trip. */
  function askAhead(folder: string, nodes: Map<string, FsNode>): void {
    for (const [name, node] of nodes) {
      if (node.type !== 'directory' || (node.mode & 0o500) !== 0o500 || isRebuildable(name, node)) continue
      const path = join(folder, name)
      askedAhead.set(
        path,
        list(path).catch(() => undefined),
      )
    }
  }

  async function walk({ folder, prefix, rules: outer, area }: Place, previous?: string): Promise<Draft | TreeEntry> {
    signal?.throwIfAborted()
    if (prefix && folder === bridleHome) return LEFT_OUT
    const nodes = await (askedAhead.get(folder) ?? list(folder)).catch((error: unknown) => {
      if (!prefix) throw error
    })
    if (!nodes) return leaveExposed(folder, 'unreadable')
    const { repository } = area
    if (area.isPrivate && !repository && !(sticky && previous) && holdsOnlyRebuildable(basename(folder), nodes))
      return LEFT_OUT

    const rules = area.isPrivate ? outer : await ruleBook.within(disk, outer, prefix, nodes.get('.gitignore'))
    if (origin && !(repository && folder.endsWith('/objects'))) askAhead(folder, nodes)
    const known = disk.blobs.tree(previous)
    const { untouched, bytes, others } = divide(nodes, known, repository ? Infinity : disk.maxFileBytes)
    const draft: Draft = { kind: 'draft', previous, untouched, entries: new Map() }
    spend(area, untouched.size, bytes)
    for (const [name, node] of others) {
      // A draft is a save that is under way. Undo would bring it back as litter.
      if (node.type === 'other' || isPlaceholder(name, node) || DRAFT_NAME.test(name)) continue
      if (repository && node.type === 'file' && isTransient(name)) continue
      if (prefix.startsWith('..') && [root, shared].includes(join(folder, name))) continue
      const old = known.get(name)
      const isPassedOver = passOver && (repository || area.isOutput || passOver(join(folder, name)))
      if (isPassedOver && old) draft.entries.set(name, old)
      if (isPassedOver) continue
      const held = sticky && old && old.kind !== 'uncovered'
      const mayOpen = options.mayOpen && old?.kind !== 'uncovered'
      const ignored = !repository && (area.isPrivate || isIgnored(rules, prefix, name, node))
      const isOutput =
        ignored && node.type === 'directory' && !area.isOutput && (await ruleBook.isOutput(disk, prefix, name, nodes))
      // A change of the rules is no change of what they left out.
      const wasLeftOut = sticky && old?.kind === 'uncovered' && old.reason === 'ignored'
      if (wasLeftOut || (ignored && !held && (isRebuildable(name, node) || (isOutput && sticky)))) {
        const isFollowed = node.type !== 'directory' || (wasLeftOut && old.version !== '')
        draft.entries.set(name, isFollowed ? { ...LEFT_OUT, version: node.version } : LEFT_OUT)
        continue
      }
      if (sticky ? node.type === 'directory' && old?.kind === 'folder' && old.isOutput : isOutput) {
        const entry = await walkOutput({ folder: join(folder, name), prefix: `${prefix}${name}/`, rules }, node, old)
        // Its version tells when it is emptied or filled anew.
        draft.entries.set(name, entry === LEFT_OUT ? { ...LEFT_OUT, version: node.version } : entry)
        continue
      }
      spend(area, 1, node.type === 'file' && (repository || node.size <= disk.maxFileBytes) ? node.size : 0)
      const path = join(folder, name)
      if (node.type !== 'directory') {
        const keeping = {
          isPrivate: ignored || area.isPrivate,
          repository,
          generous: held,
          mayOpen,
        }
        unread.push({ draft, name, path, node, keeping, area })
        continue
      }
      // On another machine each folder costs a round trip, and Git has 256 of these.
      const isRemoteObjects = origin && repository && /objects\/[\da-f]{2}$/.test(path)
      if (isRemoteObjects && old?.kind === 'folder' && old.version === node.version) {
        draft.entries.set(name, old)
        continue
      }
      if (mayOpen && (node.mode & 0o500) !== 0o500) await open(path, node.mode)
      let own: Area | undefined
      if (!repository && REPOSITORY_FOLDERS.has(name)) own = historyIn(path)
      else if (ignored && !area.isPrivate)
        own = { ...areaOf(maxFiles * IGNORED_SHARE, maxBytes * IGNORED_SHARE), isPrivate: true }
      else if (sticky && !old && !area.isPrivate && !area.isNew) own = { ...areaOf(maxFiles, maxBytes), isNew: true }
      const place = { folder: path, prefix: `${prefix}${name}/`, rules, area: own ?? area }
      const entry = await (own ? walkArea(place, old) : walk(place, treeOf(old)))
      const version = isRemoteObjects ? versionOf(node) : undefined
      draft.entries.set(name, entry.kind === 'draft' ? { ...entry, mode: node.mode, version } : entry)
    }
    return draft
  }

  async function walkArea(place: Place, old: TreeEntry | undefined): Promise<Draft | TreeEntry> {
    const { folder } = place
    const wasTooLarge = old?.kind === 'uncovered' && old.reason === 'too-large'
    if (wasTooLarge && (sticky || Date.now() < (tooLarge.get(folder) ?? 0))) return leaveExposed(folder, 'too-large')
    const [unreadBefore, exposedBefore] = [unread.length, exposed.length]
    try {
      return await walk(place, treeOf(old))
    } catch (error) {
      if (error !== overflow) throw error
      ;[unread.length, exposed.length] = [unreadBefore, exposedBefore]
      tooLarge.set(folder, Date.now() + TOO_LARGE_VERDICT_MS)
      return leaveExposed(folder, 'too-large')
    }
  }

  /** It never leads to a question: what does not fit is left out. */
  async function walkOutput(place: Omit<Place, 'area'>, { mode }: FsNode, old?: TreeEntry): Promise<Draft | TreeEntry> {
    if (!sticky && (outputFilesLeft <= 0 || Date.now() < (tooLarge.get(place.folder) ?? 0))) return LEFT_OUT
    const files = Math.min(SMALL_OUTPUT.files, maxFiles * IGNORED_SHARE)
    const bytes = Math.min(SMALL_OUTPUT.bytes, maxBytes * IGNORED_SHARE)
    const area: Area = { ...areaOf(files, bytes), isPrivate: true, isOutput: true }
    const exposedBefore = exposed.length
    const entry = await walkArea({ ...place, area }, old)
    exposed.length = exposedBefore
    if (entry.kind !== 'draft') return LEFT_OUT
    outputFilesLeft -= files - area.filesLeft
    return { ...entry, mode, isOutput: true }
  }

  async function read({ draft, name, path, node, keeping, area }: (typeof unread)[number]): Promise<void> {
    const found = await disk.keep(path, node, keeping)
    if (found.kind === 'uncovered' && found.reason !== 'denied' && !area.isOutput) exposed.push(path)
    if (found.kind !== 'folder')
      draft.entries.set(name, found.kind === 'uncovered' ? found : { ...found, version: versionOf(node) })
  }

  const known = disk.blobs.tree(options.previous)
  const shared = sticky ? sharedIn(known) : await sharedRepositoryOf(disk)
  const rules = await ruleBook.outermost(disk)
  const top = (await walk(
    { folder: root, prefix: '', rules, area: areaOf(maxFiles, maxBytes) },
    options.previous,
  )) as Draft
  if (shared && (await fs.inspect(disk.at(shared)))) {
    const place = { folder: shared, prefix: '.git/', rules, area: historyIn(shared) }
    top.entries.set(shared, await walkArea(place, known.get(shared)))
  }
  const workTree = sticky ? workTreeIn(known, root) : options.workTree
  if (workTree) {
    const name = relative(root, workTree)
    const place = {
      folder: workTree,
      prefix: `${name.replaceAll(separatorIn(workTree), '/')}/`,
      rules,
      area: areaOf(maxFiles, maxBytes),
    }
    top.entries.set(name, await walkArea(place, known.get(name)))
  }

  const bytes = unread.reduce((sum, { node, keeping }) => sum + (keeping.repository ? node.size : 0), 0)
  if (unread.length > NOTICEABLE.files || (!sticky && bytes > NOTICEABLE.bytes))
    options.progress?.(`[Copying ${unread.length} files first, for undo.]\n`)
  while (unread.length > 0) {
    signal?.throwIfAborted()
    await Promise.all(unread.splice(-PARALLEL_READS).map(read))
  }
  return { tree: seal(disk.blobs, top), exposed }
}

/** While a command runs, the sandbox shows empty read-only dotfiles in place of those that it must not create. */
function isPlaceholder(name: string, { type, size, mode }: FsNode): boolean {
  return size === 0 && type === 'file' && (mode & 0o222) === 0 && name.startsWith('.')
}
