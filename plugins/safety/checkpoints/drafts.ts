// A folder while a snapshot is being taken of it.
import type { FsNode } from '#sdk'
import type { Blobs, Tree, TreeEntry } from './blobs.ts'

export interface Draft {
  kind: 'draft'
  previous?: string
  mode?: number
  version?: string
  isOutput?: true
  /** The files that are as they were in `previous`. */
  untouched: Tree
  entries: Map<string, TreeEntry | Draft>
}

interface Division {
  known: Tree
  untouched: Tree
  /** Of the untouched files that are not too large to be kept. */
  bytes: number
  others: [string, FsNode][]
}

/** Most of a large workspace is listed and known just as it was for the last snapshot. */
const divisions = new WeakMap<ReadonlyMap<string, FsNode>, Division>()

/** Parts the files that `known` has in their present version from the other entries. */
export function divide(nodes: ReadonlyMap<string, FsNode>, known: Tree, maxFileBytes: number): Division {
  const last = divisions.get(nodes)
  if (last?.known === known) return last
  const untouched = new Map<string, TreeEntry>()
  const division: Division = { known, untouched, bytes: 0, others: [] }
  for (const [name, node] of nodes) {
    const old = known.get(name)
    if (old && 'blob' in old && old.version === node.version) {
      untouched.set(name, old)
      if (node.type === 'file' && node.size <= maxFileBytes) division.bytes += node.size
    } else division.others.push([name, node])
  }
  divisions.set(nodes, division)
  return division
}

/** Stores the folder and those in it, and gives its tree. */
export function seal(blobs: Blobs, { previous, untouched, entries }: Draft): string {
  const known = blobs.tree(previous)
  const sealed = new Map<string, TreeEntry>()
  let unchanged = known.size === untouched.size + entries.size
  for (const [name, drafted] of entries) {
    const entry = drafted.kind === 'draft' ? folderOf(blobs, drafted) : drafted
    const old = known.get(name)
    unchanged &&= entry === old || JSON.stringify(entry) === JSON.stringify(old)
    sealed.set(name, entry)
  }
  return previous && unchanged ? previous : blobs.putTree(new Map([...untouched, ...sealed]))
}

function folderOf(blobs: Blobs, draft: Draft): TreeEntry {
  const { mode, version, isOutput } = draft
  return { kind: 'folder', tree: seal(blobs, draft), mode, version, isOutput }
}
