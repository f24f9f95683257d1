// What a finished snapshot says: at one path, or against another snapshot.
import { basename, isAbsolute } from 'node:path'
import { isWithin } from '#sdk/node'
import { relative, resolve, separatorIn } from '#sdk/node/paths'
import type { Blobs, Tree, TreeEntry } from './blobs.ts'
import { type Difference, same, type Sighting } from './states.ts'

export const LEFT_OUT: TreeEntry = { kind: 'uncovered', reason: 'ignored', version: '' }

/** The repository outside the workspace is the one entry of a snapshot whose name is an absolute path. */
export function sharedIn(top: Tree): string | undefined {
  return [...top.keys()].find((name) => isAbsolute(name))
}

/** The rest of the work tree that the workspace lies in is the one entry with a name such as `../..`. */
export function workTreeIn(top: Tree, root: string): string | undefined {
  const name = [...top.keys()].find((each) => basename(each) === '..')
  return name && resolve(root, name)
}

/** Where two snapshots of a folder differ. Nothing is said of what lies in a folder that either left out. */
export function* compare(blobs: Blobs, folder: string, from?: string, to?: string): Iterable<Difference> {
  if (from === to) return
  const [earlier, later] = [blobs.tree(from), blobs.tree(to)]
  for (const name of new Set([...earlier.keys(), ...later.keys()])) {
    const [before, after] = [earlier.get(name), later.get(name)]
    if (before === after) continue
    const path = resolve(folder, name)
    if (!same(before, after)) yield { path, before: sightingOf(before), after: sightingOf(after) }
    if (before?.kind !== 'uncovered' && after?.kind !== 'uncovered')
      yield* compare(blobs, path, treeOf(before), treeOf(after))
  }
}

/** What a snapshot has at an absolute path. Whatever it does not reach is uncovered. */
export function sightingAt(blobs: Blobs, root: string, tree: string, path: string): Sighting {
  const names = namesTo(blobs.tree(tree), root, path)
  let entry: TreeEntry | undefined = names ? { kind: 'folder', tree } : LEFT_OUT
  for (const name of names ?? []) if (entry?.kind !== 'uncovered') entry = blobs.tree(treeOf(entry)).get(name)
  return sightingOf(entry)
}

/** The covered folder of build output that an absolute path lies in, or is. */
export function outputFolderAt(blobs: Blobs, root: string, tree: string | undefined, path: string): string | undefined {
  let folder = root
  for (const name of namesTo(blobs.tree(tree), root, path) ?? []) {
    const entry: TreeEntry | undefined = blobs.tree(tree).get(name)
    if (entry?.kind !== 'folder') return undefined
    folder = resolve(folder, name)
    if (entry.isOutput) return folder
    tree = entry.tree
  }
  return undefined
}

/** The entries that lead from the top of a snapshot to an absolute path, if it reaches there. */
function namesTo(top: Tree, root: string, path: string): string[] | undefined {
  const [shared, workTree] = [sharedIn(top), workTreeIn(top, root)]
  const below = (folder: string): string[] => (folder === path ? [] : relative(folder, path).split(separatorIn(path)))
  if (shared && isWithin(shared, path)) return [shared, ...below(shared)]
  if (isWithin(root, path)) return relative(root, path).split(separatorIn(path))
  return workTree && isWithin(workTree, path) ? [relative(root, workTree), ...below(workTree)] : undefined
}

export function treeOf(entry: TreeEntry | undefined): string | undefined {
  return entry?.kind === 'folder' ? entry.tree : undefined
}

function sightingOf(entry: TreeEntry | undefined): Sighting {
  if (!entry || entry.kind === 'uncovered') return entry
  if (entry.kind === 'folder') return { kind: 'folder', mode: entry.mode }
  const { version: _version, ...state } = entry
  return state
}
