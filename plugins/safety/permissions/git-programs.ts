import { dirname } from 'node:path'
import type { Workspace } from '#sdk'
import { isWithin } from '#sdk/node'
import { placesNamedIn } from '#sdk/node/git-places'
import { resolve, separatorIn } from '#sdk/node/paths'

/** Whether the config of a repository around the path makes Git run or load it, as it does with `core.hooksPath`. */
export async function isRunByGit(path: string, { fs, root }: Workspace): Promise<boolean> {
  const textAt = (file: string): Promise<string> =>
    fs
      .resolve(file, { cwd: root })
      .then((target) => fs.readText(target))
      .catch(() => '')

  async function isNamedBy(tree: string): Promise<boolean> {
    const entry = `${tree}${separatorIn(tree)}.git`
    const [config, link] = await Promise.all([textAt(`${entry}${separatorIn(tree)}config`), textAt(entry)])
    const linked = /^gitdir: (.+)/.exec(link)?.[1]
    const store = linked ? resolve(tree, linked).replace(/[\\/]worktrees[\\/][^\\/]+$/, '') : entry
    const places = placesNamedIn(linked ? await textAt(`${store}${separatorIn(tree)}config`) : config, store, tree)
    return places.some((place) => isWithin(place, path))
  }

  const trees: string[] = []
  for (let tree = dirname(path); isWithin(root, tree) && !trees.includes(tree); tree = dirname(tree)) trees.push(tree)
  return (await Promise.all(trees.map(isNamedBy))).includes(true)
}
