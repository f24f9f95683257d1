import type { Context, Workspace } from '#sdk'
import { pathsOf } from '#sdk/node'

const NAMES = ['.mcp.json', '.cursor/mcp.json']

/** The files in which a project declares servers for other tools, the nearest first. */
export async function projectFilesOf({ setup }: Context, workspace: Workspace): Promise<string[]> {
  const { fs, root } = workspace
  const paths = pathsOf(workspace)
  const folders = (await setup.projectFolders(workspace)).toReversed()
  const files = folders.flatMap((folder) => NAMES.map((name) => paths.join(folder, name)))
  const stats = files.map((file) =>
    fs
      .resolve(file, { cwd: root })
      .then((target) => fs.stat(target))
      .catch(() => undefined),
  )
  const found = await Promise.all(stats)
  return files.filter((file, index) => found[index] && file !== paths.join(setup.homes.cursor, 'mcp.json'))
}
