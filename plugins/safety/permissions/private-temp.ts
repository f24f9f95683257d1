import { lstatSync, mkdirSync, type Stats } from 'node:fs'
import type { Agent, FsTarget } from '#sdk'
import { PLACEHOLDER_MODES, tempFolderOf } from '#sdk/node'
import { join } from '#sdk/node/paths'

/**
 * Where a path under /tmp leads for a sandboxed command on Linux: into the session's own folder. What only the real
 * /tmp has is the user's, and is judged like any other path outside the workspace.
 */
export async function inPrivateTemp(
  { targetKey, requestedPath }: FsTarget,
  agent: Agent,
): Promise<FsTarget | undefined> {
  const [, rest, first] = /^\/tmp((?:\/([^/]+).*)?)$/s.exec(targetKey) ?? []
  if (rest === undefined) return undefined
  const { fs, root, sandbox } = agent.workspace
  const status = await sandbox?.status()
  if (!status?.available || status.backend !== 'bubblewrap') return undefined

  const temp = tempFolderOf(agent.workspace, agent.id)
  if (first !== undefined && lstatSync(join('/tmp', first), { throwIfNoEntry: false })) {
    const own = lstatSync(join(temp, first), { throwIfNoEntry: false })
    if (!own || isMountPlaceholder(own)) return undefined
  }
  mkdirSync(temp, { recursive: true, mode: 0o700 })
  const target = await fs.resolve(temp + rest, { cwd: root })
  return { ...target, requestedPath, displayPath: target.targetKey === temp + rest ? targetKey : target.displayPath }
}

function isMountPlaceholder(stats: Stats): boolean {
  const mode = stats.mode & 0o777
  return stats.isDirectory() ? mode === PLACEHOLDER_MODES.folder : mode === PLACEHOLDER_MODES.file && stats.size === 0
}
