import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { sep } from 'node:path'
import { setImmediate as breathe } from 'node:timers/promises'
import { codeOf, type FsNode } from '#sdk'

/** After this many entries, of one folder or of many, the rest of the kernel gets a turn. */
const ENTRIES_AT_ONCE = 1000
let inspected = 0
/** An entry whose name is not UTF-8. No path leads to it. */
const UNREACHABLE: FsNode = { type: 'file', version: 'unreachable', size: 0, mode: 0o600, changedAt: 0 }

/** Synchronous, because a trip through the thread pool costs several times as much as the call itself. */
export function inspect(path: string): FsNode | undefined {
  try {
    const stats = lstatSync(path)
    const { ino, size, mode, mtimeMs, ctimeMs } = stats
    const version = `${ino}:${size}:${mtimeMs}:${ctimeMs}`
    return { type: typeOf(stats), version, size, mode: mode & 0o777, changedAt: ctimeMs }
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

export async function inspectDir(folder: string): Promise<Map<string, FsNode>> {
  const nodes = new Map<string, FsNode>()
  for (const name of readdirSync(folder)) {
    const node = inspect(folder + sep + name) ?? (name.includes('\uFFFD') ? UNREACHABLE : undefined)
    if (node) nodes.set(name, node)
    if (++inspected % ENTRIES_AT_ONCE === 0) await breathe()
  }
  return nodes
}

function typeOf(stats: Stats): FsNode['type'] {
  if (stats.isFile()) return 'file'
  if (stats.isDirectory()) return 'directory'
  return stats.isSymbolicLink() ? 'link' : 'other'
}
