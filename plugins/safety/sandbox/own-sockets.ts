import { basename } from 'node:path/posix'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { disk } from './disk.ts'
import type { PathRule } from './layout.ts'
import { namesIn } from './small-files.ts'

const MAX_PLACES = 200

/**
 * For Landlock: where the session's other commands keep their sockets. That is its /tmp, unless parts of the real one
 * are mounted in it, which a rule for the whole folder would take in.
 */
export function placesOfOwnSockets(rules: PathRule[], temp: string): string[] {
  if (!rules.some(({ path }) => path.startsWith('/tmp/'))) return [temp]
  const entries = namesIn(temp).map((name) => join(temp, name))
  return entries
    .filter((path) => {
      const stats = disk.lstat(path)
      return (
        stats &&
        (stats.isSocket() ||
          (stats.isDirectory() && !rules.some((rule) => isWithin(`/tmp/${basename(path)}`, rule.path))))
      )
    })
    .slice(0, MAX_PLACES)
}
