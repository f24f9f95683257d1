import type { Workspace } from '#sdk'
import { compareVersions, type FileComparison, MAX_COMPARED_BYTES } from '#sdk/shared'
import { readGitVersion } from '#sdk/node'
import type { Entry } from './status.ts'

type Side = Uint8Array | undefined | 'too-large' | 'special'

/** The last commit against the index if `staged`, otherwise the index against the file. */
export async function compareEntry(workspace: Workspace, entry: Entry, staged: boolean): Promise<FileComparison> {
  const [before, after] = await Promise.all([
    readGitVersion(workspace, staged ? entry.head : entry.index),
    staged ? readGitVersion(workspace, entry.index) : onDisk(workspace, entry.path),
  ])
  if (typeof before === 'string') return { kind: before }
  if (typeof after === 'string') return { kind: after }
  return compareVersions(workspace.fs, entry.path, [before, after])
}

async function onDisk({ fs, root }: Workspace, path: string): Promise<Side> {
  const target = await fs.resolve(`./${path}`, { cwd: root })
  const node = await fs.inspect(target)
  if (!node) return undefined
  if (node.type !== 'file') return 'special'
  return node.size > MAX_COMPARED_BYTES ? 'too-large' : fs.readBytes(target)
}
