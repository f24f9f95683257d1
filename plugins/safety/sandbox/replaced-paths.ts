// A mount protects a file and not its name. Once another program has put a new file in its place, as many editors do
// to save, the sandbox shows that one as it shows the folder around it.
import { type FSWatcher, watch } from 'node:fs'
import { basename, dirname } from 'node:path'
import { join } from '#sdk/node/paths'
import { accessAt, type PathRule } from './layout.ts'
import { stampOf } from './small-files.ts'

export interface ReplacementWatch {
  /** For what the system does not report, such as a new folder around the path. */
  check(): void
  close(): void
}

export function watchForReplacements(rules: PathRule[], onReplaced: (path: string) => void): ReplacementWatch {
  const stamps = new Map(rules.filter((rule) => protects(rule, rules)).map(({ path }) => [path, stampOf(path)]))
  function check(path: string): void {
    if (stamps.has(path) && (stampOf(path) ?? stamps.get(path)) !== stamps.get(path)) onReplaced(path)
  }
  const watchers = [...new Set([...stamps.keys()].map(dirname))].flatMap((folder) =>
    watchFolder(folder, (name) => check(join(folder, name))),
  )
  return {
    check: () => [...stamps.keys()].forEach(check),
    close: () => watchers.forEach((watcher) => watcher.close()),
  }
}

export function protects({ path, access, source }: PathRule, rules: PathRule[]): boolean {
  const around = basename(path) ? accessAt(rules, dirname(path)) : 'none'
  return around !== 'none' && (source !== undefined || (access !== 'write' && access !== around))
}

/** None if the system has no watches left. */
export function watchFolder(folder: string, onChange: (name: string) => void): FSWatcher[] {
  try {
    return [watch(folder, { persistent: false }, (_, name) => name && onChange(name)).on('error', () => {})]
  } catch {
    return []
  }
}
