import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { Disposer } from '#sdk'
import { join } from '#sdk/node/paths'

/** Editors save in several steps. */
const QUIET_MS = 200

export function isSource(name: string): boolean {
  return name !== 'node_modules' && name !== '.git'
}

function foldersIn(folder: string): string[] {
  const inner = readdirSync(folder, { withFileTypes: true }).filter((each) => each.isDirectory() && isSource(each.name))
  return [folder, ...inner.flatMap(({ name }) => foldersIn(join(folder, name)))]
}

/** Folder by folder, because a recursive watch would walk node_modules. */
export function watchSource(path: string, onSave: () => void): Disposer {
  let watchers: FSWatcher[] = []
  let timer: NodeJS.Timeout | undefined

  function touched(): void {
    clearTimeout(timer)
    timer = setTimeout(() => {
      start()
      onSave()
    }, QUIET_MS).unref()
  }

  function add(folder: string, matters: (name: string) => boolean): void {
    const watcher = watch(folder, { persistent: false }, (_event, name) => (!name || matters(name)) && touched())
    watchers.push(watcher.on('error', touched))
  }

  function start(): void {
    const old = watchers
    watchers = []
    try {
      add(dirname(path), (name) => name === basename(path))
      if (statSync(path).isDirectory()) for (const folder of foldersIn(path)) add(folder, isSource)
    } catch {
      // The source is gone, and the copy goes on running. Its parent says when it is back.
    }
    for (const watcher of old) watcher.close()
  }

  start()
  return () => {
    clearTimeout(timer)
    for (const watcher of watchers) watcher.close()
  }
}
