// Husky and its like write their hooks again at every install, and fail if they cannot. So where hooks are in use, a
// command gets a copy of them. Nothing is brought back from it, and a real change is reported as blocked.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs'
import type { Confinement } from '#sdk'
import { join } from '#sdk/node/paths'
import type { PathRule } from './layout.ts'
import { namesIn, statsOf } from './small-files.ts'

const MAX_ENTRIES = 200
const MAX_BYTES = 200_000

const isSample = (path: string): boolean => path.endsWith('.sample')

export function copyHooks(
  folders: string[],
  parent: string,
): { rules: PathRule[]; discard(onChanged: Confinement['onWriteBlocked']): void } {
  const inUse = folders
    .filter((path) => statsOf(path)?.isDirectory() && !namesIn(path).every(isSample))
    .map((path) => ({ path, before: contentsOf(path) }))
    .filter(({ before }) => before !== undefined)
  const copies = inUse.map(({ path, before }) => {
    mkdirSync(parent, { recursive: true, mode: 0o700 })
    const source = mkdtempSync(join(parent, 'hooks-'))
    cpSync(path, source, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
    return { path, source, before }
  })
  return {
    rules: copies.map(({ path, source }) => ({ path, source, access: 'write' })),
    discard(onChanged) {
      for (const { path, source, before } of copies) {
        if (contentsOf(source) !== before) onChanged?.(path)
        rmSync(source, { recursive: true, force: true })
      }
    },
  }
}

/** Nothing if it is too large, or holds anything but plain files, links and folders. */
function contentsOf(folder: string): string | undefined {
  const contents: unknown[] = []
  const paths = ['']
  try {
    for (const path of paths) {
      const file = join(folder, path)
      const stats = statsOf(file)!
      if (paths.length > MAX_ENTRIES || (stats.isFile() && stats.size > MAX_BYTES)) return undefined
      if (stats.isDirectory())
        paths.push(
          ...readdirSync(file)
            .map((name) => join(path, name))
            .toSorted(),
        )
      else if (stats.isSymbolicLink()) contents.push([path, readlinkSync(file)])
      else if (stats.isFile()) contents.push([path, stats.mode & 0o100, readFileSync(file, 'latin1')])
      else return undefined
    }
  } catch {
    return undefined
  }
  return JSON.stringify(contents)
}
