import type { Agent, FsNode, FsTarget } from '#sdk'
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
  const at = (path: string): FsTarget => ({ targetKey: path, requestedPath: path, displayPath: path, inside: false })
  if (first !== undefined && (await fs.inspect(at(join('/tmp', first))))) {
    const own = await fs.inspect(at(join(temp, first)))
    if (!own || isMountPlaceholder(own)) return undefined
  }
  if (!(await fs.inspect(at(temp)))) {
    await fs.mkdir(at(temp))
    await fs.setMode(at(temp), 0o700)
  }
  const target = await fs.resolve(temp + rest, { cwd: root })
  return { ...target, requestedPath, displayPath: target.targetKey === temp + rest ? targetKey : target.displayPath }
}

function isMountPlaceholder({ type, mode, size }: FsNode): boolean {
  return type === 'directory' ? mode === PLACEHOLDER_MODES.folder : mode === PLACEHOLDER_MODES.file && size === 0
}
