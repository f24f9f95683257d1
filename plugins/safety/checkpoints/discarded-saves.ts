// A command that waits and then discards uncommitted work destroys saves that neither the look before nor after it sees.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Attributed } from './attribution.ts'
import { filesAsInIndex } from './authorship.ts'
import type { CommandReading } from './command-reading.ts'
import type { Disk } from './disk.ts'
import { blobOf, type Difference, same, type Sighting } from './states.ts'

const LOOK_EVERY_MS = 1000

/** The last version of a file that was seen while the command ran. */
export type Glimpse = Difference & Pick<Attributed, 'contested' | 'unsure'>

/** Looks again and again, until the function that it returns is called. That gives what may be someone else's saves. */
export function watchForSaves(
  disk: Disk,
  command: CommandReading,
  look: () => Promise<Difference[]>,
): () => Promise<Glimpse[]> {
  const stop = new AbortController()
  const seen = new Map<string, Sighting>()
  const saves = new Map<string, Glimpse>()
  const doubt = command.runsUnknown ? ({ contested: true } as const) : ({ unsure: true } as const)

  async function glance(): Promise<void> {
    const fresh = (await look()).filter(({ path, after }) => blobOf(after) && !same(seen.get(path), after))
    const checkedOut = new Set(fresh.length > 0 ? await filesAsInIndex(disk.workspace, fresh) : [])
    for (const each of fresh) {
      const { path, after } = each
      const isCommands = command.fillers.some(
        ({ names, followsSlow }) => names(path) && (followsSlow || !seen.has(path)),
      )
      if (!isCommands && !checkedOut.has(path)) saves.set(path, { ...each, ...doubt })
      seen.set(path, after)
    }
  }

  async function watch(): Promise<void> {
    // The command changes files under a look, which may fail for that. The next one makes up for it.
    while (await sleep(LOOK_EVERY_MS, true, { signal: stop.signal }).catch(() => false))
      await glance().catch(() => undefined)
  }

  const watching = watch()
  return async () => {
    stop.abort()
    await watching
    return [...saves.values()]
  }
}

/** Makes each save that is gone, or replaced by Git's version, what an undo brings back. */
export async function withDiscardedSaves(
  disk: Disk,
  differences: Attributed[],
  saves: Glimpse[],
  now: (path: string) => Sighting,
): Promise<Attributed[]> {
  const databases = new Set(differences.flatMap(({ path, database }) => (database ? path : [])))
  const replaced = saves.filter(({ path, after }) => !same(after, now(path)) && !databases.has(path))
  if (replaced.length === 0) return differences
  const checkedOut = new Set(await filesAsInIndex(disk.workspace, replaced))
  const lost = replaced.filter(({ path, before }) => !now(path) || same(before, now(path)) || checkedOut.has(path))
  const paths = new Set(lost.map(({ path }) => path))
  return [
    ...differences.filter(({ path }) => !paths.has(path)),
    ...lost.flatMap(({ path, before, after: saved, ...doubt }): Attributed[] => {
      const after = now(path)
      if (same(before, after)) return [{ path, before: saved, after, ...doubt }]
      // The version from before the command is gone too, and undo offers both.
      return [
        { path, before, after, earlier: true },
        { path, before: saved, after },
      ]
    }),
  ]
}
