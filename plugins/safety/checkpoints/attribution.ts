import { type FileChange, splitAddress } from '#sdk'
import { separatorIn } from '#sdk/node/paths'
import { type Difference, same, type Sighting } from './states.ts'
import { type StoredCall, USER } from './store.ts'

export type Attributed = Difference & Pick<FileChange, 'contested' | 'unsure' | 'earlier' | 'database'>

/**
 * Takes what the user did through Bridle out of the differences. What is left of a file is what happened to it before
 * and after each save, so that a save which the command then destroyed is what an undo brings back.
 */
export async function aroundUserChanges(
  differences: Difference[],
  others: StoredCall[],
  look: { before(path: string): Sighting; now(path: string): Promise<Sighting> },
): Promise<Attributed[]> {
  const saved = Map.groupBy(
    others.filter(({ session }) => session === USER).flatMap((other) => other.differences),
    ({ path }) => path,
  )
  const parts: Attributed[] = differences.filter(({ path }) => !saved.has(path))
  for (const [path, saves] of saved) {
    let before = look.before(path)
    if (before?.kind === 'uncovered') continue
    // The first look may have come after some of the saves.
    for (const save of saves.slice(saves.findLastIndex(({ after }) => same(after, before)) + 1)) {
      parts.push({ path, before, after: save.before, earlier: true })
      before = save.after
    }
    parts.push({ path, before, after: await look.now(path) })
  }
  return parts.filter(({ before, after }) => !same(before, after))
}

/**
 * Which of the differences around a call are its own, given the calls that ran meanwhile. A difference that a file
 * tool or another call of this session accounts for is dropped. One that another session may have made is contested.
 */
export function attribute(
  call: StoredCall,
  differences: Attributed[],
  overlapping: StoredCall[],
  sharedRepository?: string,
): Attributed[] {
  const others = overlapping.filter(({ session, ended }) => session !== USER || !ended)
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
    .map(({ root }) => splitAddress(root).root)
    .map((root) => root + separatorIn(root))
  // Its worktrees lie elsewhere, so where a command runs says nothing of whether it writes there.
  if (sharedRepository && strangers.some(({ scans, ended }) => scans && !ended))
    commandRoots.push(sharedRepository + separatorIn(sharedRepository))

  return differences.flatMap((difference): Attributed[] => {
    const { path, before, after } = difference
    if (call.named.includes(path)) return [difference]
    const steps = explained.get(path)
    if (steps && same(steps[0]!.before, before) && same(steps.at(-1)!.after, after)) return []
    const shared = touched.has(path) || commandRoots.some((root) => path.startsWith(root))
    return [shared ? { ...difference, contested: true } : difference]
  })
}
