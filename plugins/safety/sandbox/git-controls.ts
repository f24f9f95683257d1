// The files by which a repository makes Git run programs. They are found by reading, without running Git.
import { basename, dirname } from 'node:path/posix'
import { isWithin } from '#sdk/node'
import { placesNamedIn, valuesIn } from '#sdk/node/git-places'
import { join, resolve } from '#sdk/node/paths'
import { disk, realLocationOf } from './disk.ts'
import { foldersIn, foldersNear, textOf } from './small-files.ts'

const CONTROLS = ['hooks', 'config', 'config.worktree', 'commondir']

/** Of the repositories in a folder, with their worktrees and submodules. Some of the paths may not exist. */
export function gitControlsIn(folder: string): string[] {
  if (isStore(folder)) return controlsOfStore(folder, dirname(folder))
  return foldersNear(folder).flatMap((tree) => {
    const entry = join(tree, '.git')
    if (!disk.exists(entry)) return []
    const store = linkedStoreOf(tree)
    return store ? [entry, ...controlsOfStore(store, tree)] : controlsOfStore(entry, tree)
  })
}

/** The `.git` files of the other worktrees. Git prunes a worktree whose file it cannot see. */
export function worktreeLinksAmong(controls: string[]): string[] {
  return controls.filter((control) => {
    const store = basename(control) === '.git' && linkedStoreOf(dirname(control))
    return store && controls.includes(join(store, 'gitdir'))
  })
}

/** Where a worktree or a submodule commits to. Only a store that points back counts, as anyone can write a `.git` file. */
export function gitStoreOutside(tree: string): string[] {
  const store = linkedStoreOf(tree)
  if (!store || isWithin(tree, store)) return []
  if (treesOf(store).includes(tree)) return [store]
  const pointsBack = resolve(store, textOf(join(store, 'gitdir')).trim()) === join(tree, '.git')
  return pointsBack && basename(dirname(store)) === 'worktrees' ? [dirname(dirname(store))] : []
}

function controlsOfStore(store: string, tree: string): string[] {
  const worktrees = foldersIn(join(store, 'worktrees'))
  const links = worktrees.map((each) => textOf(join(each, 'gitdir')).trim()).filter((link) => disk.exists(link))
  return [
    ...CONTROLS.map((name) => join(store, name)),
    ...placesNamedIn(textOf(join(store, 'config')), store, tree),
    ...worktrees.flatMap((each) => [join(each, 'config.worktree'), join(each, 'commondir'), join(each, 'gitdir')]),
    ...links,
    ...storesUnder(join(store, 'modules')).flatMap((module) => {
      const [checkout = module] = treesOf(module)
      const link = join(checkout, '.git')
      return [...(disk.exists(link) ? [link] : []), ...controlsOfStore(module, checkout)]
    }),
  ].filter((path) => !isWithin(path, tree))
}

function isStore(folder: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => disk.exists(join(folder, name)))
}

function storesUnder(folder: string): string[] {
  return foldersIn(folder).flatMap((each) => (isStore(each) ? [each] : storesUnder(each)))
}

export function linkedStoreOf(tree: string): string | undefined {
  const target = /^gitdir: (.+)/.exec(textOf(join(tree, '.git')))?.[1]
  return target && realLocationOf(resolve(tree, target))
}

function treesOf(store: string): string[] {
  return valuesIn(textOf(join(store, 'config')), 'worktree').map((path) => resolve(store, path))
}
