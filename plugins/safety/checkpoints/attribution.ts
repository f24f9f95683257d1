import { sep } from 'node:path'
import { splitAddress } from '#sdk'
import { type Difference, same } from './states.ts'
import type { StoredCall } from './store.ts'

export type Attributed = Difference & { contested?: true }

/**
 * Which of the differences around a call are its own, given the calls that ran meanwhile. A difference that a file
 * tool or another call of this session accounts for is dropped. One that another session may have made is contested.
 */
export function attribute(call: StoredCall, differences: Difference[], others: StoredCall[]): Attributed[] {
  const explained = Map.groupBy(
    others.filter(({ scans, session }) => !scans || session === call.session).flatMap((other) => other.differences),
    ({ path }) => path,
  )
  const strangers = others.filter(({ session }) => session !== call.session)
  const touched = new Set(
    strangers.flatMap((other) => (other.ended ? other.differences.map(({ path }) => path) : other.named)),
  )
  const commandRoots = strangers
    .filter(({ scans, ended }) => scans && !ended)
    .map(({ root }) => splitAddress(root).root + sep)

  return differences.flatMap((difference): Attributed[] => {
    const { path, before, after } = difference
    if (call.named.includes(path)) return [difference]
    const steps = explained.get(path)
    if (steps && same(steps[0]!.before, before) && same(steps.at(-1)!.after, after)) return []
    const shared = touched.has(path) || commandRoots.some((root) => path.startsWith(root))
    return [shared ? { ...difference, contested: true } : difference]
  })
}
