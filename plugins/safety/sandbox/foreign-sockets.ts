// Most of the machine's Unix sockets are out of sight. This is about those in the folders that a process does see.
import { lstatSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isWithin, realLocationOf } from '#sdk/node'
import { accessAt, type PathRule } from './layout.ts'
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
      const stats = lstatSync(path, { throwIfNoEntry: false })
      return (
        stats &&
        (stats.isSocket() ||
          (stats.isDirectory() && !rules.some((rule) => isWithin(`/tmp/${basename(path)}`, rule.path))))
      )
    })
    .slice(0, MAX_PLACES)
}

/** Without Landlock: whether a folder is in sight where the machine's services make their sockets. One could appear there at any time. */
export function showsPlacesOfSockets(rules: PathRule[], userHome: string): boolean {
  const places = ['/tmp', '/var/tmp', '/var/lib', realLocationOf(userHome)]
  return rules.some(
    ({ path, access }) =>
      access !== 'none' &&
      (places.some((place) => isWithin(path, place)) || /^\/(run(?!\/media\/)|tmp\/(\.|ssh-))/.test(path)),
  )
}

/** Without Landlock: hides each socket that a program outside has open in a folder that is in sight. */
export function rulesAgainstSockets(rules: PathRule[]): PathRule[] {
  const bound = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? []
  return [...new Set(bound)]
    .map(realLocationOf)
    .filter((path) => accessAt(rules, path) !== 'none' && lstatSync(path, { throwIfNoEntry: false })?.isSocket())
    .map((path) => ({ path, access: 'none' }))
}
