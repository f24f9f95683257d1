import { sep } from 'node:path/posix'
import { join, resolve } from '#sdk/node/paths'
import { disk } from './disk.ts'

export interface Link {
  path: string
  target: string
}

const MAX_LINKS = 40

/** The links that an absolute path leads through. */
export function linksOnTheWayTo(path: string, passed: Link[] = []): Link[] {
  const names = path.split(sep)
  let reached: string = sep
  for (const [index, name] of names.entries()) {
    const next = join(reached, name)
    const target = targetOf(next)
    if (target === undefined) reached = next
    else if (passed.length === MAX_LINKS) break
    else
      return linksOnTheWayTo(resolve(reached, target, ...names.slice(index + 1)), [...passed, { path: next, target }])
  }
  return passed
}

function targetOf(path: string): string | undefined {
  try {
    return disk.lstat(path)?.isSymbolicLink() ? disk.readLink(path) : undefined
  } catch {
    return undefined
  }
}
