import { basename, dirname } from 'node:path'
import type { Disposer, FsTarget } from '#sdk'
import { createBatch, orUndefined } from '#sdk/shared'
import type { SharedPage } from './shared-page.ts'

const SETTLE_MS = 200
const MAX_FOLDERS = 100

/** Loads a page again when a file that it asked for is changed, made or deleted. */
export function reloadOnChange(page: SharedPage): Disposer {
  const { fs } = page.rights.owner.workspace
  const folders = new Map<string, { names: Map<string, Promise<string | undefined>>; stop?: Disposer }>()
  const versionOf = (path: string): Promise<string | undefined> =>
    fs.stat(at(path)).then(
      (stat) => stat?.version,
      () => undefined,
    )

  // A watcher also reports files that were only read.
  async function reloadIfChanged(paths: string[]): Promise<void> {
    const changed = [...new Set(paths)].map(async (path) => {
      const { names } = folders.get(dirname(path))!
      const [before, now] = [names.get(path), versionOf(path)]
      names.set(path, now)
      return (await before) !== (await now)
    })
    if ((await Promise.all(changed)).includes(true)) await page.reload()
  }
  const suspects = createBatch<string>(SETTLE_MS, (paths) => void reloadIfChanged(paths).catch(() => undefined))

  page.files.onSought = ({ targetKey: path }) => {
    const folder = dirname(path)
    if (!folders.has(folder) && folders.size >= MAX_FOLDERS) return
    const watched = folders.get(folder) ?? { names: new Map<string, Promise<string | undefined>>() }
    folders.set(folder, watched)
    watched.names.set(path, versionOf(path))
    watched.stop ??= orUndefined(() =>
      fs.watch(at(folder), (name) => {
        for (const each of watched.names.keys()) if (!name || basename(each) === name) suspects.push(each)
      }),
    )
  }
  return () => {
    page.files.onSought = undefined
    suspects.drop()
    for (const { stop } of folders.values()) stop?.()
  }
}

function at(path: string): FsTarget {
  return { targetKey: path, requestedPath: path, displayPath: path, inside: true }
}
