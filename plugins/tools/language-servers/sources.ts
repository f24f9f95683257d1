import { MAX_EDITED_BYTES, type Workspace } from '#sdk'
import { FILE_NAME, ripgrep } from '#sdk/node'
import { resolve } from '#sdk/node/paths'
import type { Language } from './languages.ts'

/** The workspace's files in a language that ripgrep lists with these flags, by their absolute paths. */
export async function sourcesIn(
  workspace: Workspace,
  { ids }: Language,
  flags: string[],
  atMost = Infinity,
): Promise<string[]> {
  const types = Object.keys(ids).map((ending) => `--type-add=source:*${ending}`)
  const args = [...flags, ...types, '--type=source', '--glob=!{node_modules,site-packages}', '.']
  const found: string[] = []
  for await (const [file = ''] of ripgrep(args, FILE_NAME, workspace))
    if (found.push(resolve(workspace.root, file)) >= atMost) break
  return found
}

/** Nothing for a file that is missing, too large or not text. */
export async function textOnDisk({ fs, root }: Workspace, path: string): Promise<string | undefined> {
  const target = await fs.resolve(path, { cwd: root })
  const isReadable = ((await fs.stat(target))?.size ?? Infinity) <= MAX_EDITED_BYTES
  return isReadable ? fs.readText(target).catch(() => undefined) : undefined
}
