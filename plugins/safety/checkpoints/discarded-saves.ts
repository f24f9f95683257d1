// What becomes of the versions that were seen while a command ran, and are gone when it ends.
import type { Attributed } from './attribution.ts'
import { filesAsInIndex } from './authorship.ts'
import type { Blobs } from './blobs.ts'
import { isDatabase } from './databases.ts'
import type { Disk } from './disk.ts'
import { blobOf, type Difference, same } from './states.ts'
import type { Glimpse } from './store.ts'

type Look = (path: string) => Difference

/** Makes each file's last save that is gone, or replaced by Git's version, what an undo brings back. */
export async function withDiscardedSaves(
  disk: Disk,
  differences: Attributed[],
  glimpses: Glimpse[],
  look: Look,
): Promise<Attributed[]> {
  const databases = new Set(differences.flatMap(({ path, database }) => (database ? path : [])))
  const saves = new Map(glimpses.filter(({ doubt }) => doubt).map((save) => [save.path, save]))
  const replaced = [...saves.values()]
    .map((save) => ({ ...save, ...look(save.path) }))
    .filter(({ path, state, before, after }) => !same(state, after) && !same(state, before) && !databases.has(path))
  if (replaced.length === 0) return differences
  const checkedOut = new Set(await filesAsInIndex(disk.workspace, replaced))
  const lost = replaced.filter(({ path, before, after }) => !after || same(before, after) || checkedOut.has(path))
  const paths = new Set(lost.map(({ path }) => path))
  return [
    ...differences.filter(({ path }) => !paths.has(path)),
    ...lost.flatMap(({ path, before, state, after, doubt }): Attributed[] => {
      if (same(before, after)) return [{ path, before: state, after, [doubt!]: true }]
      // The version from before the command is gone too, and undo offers both.
      return [
        { path, before, after, earlier: true },
        { path, before: state, after },
      ]
    }),
  ]
}

/** The versions that neither the files nor an undo can give, those of files that were there before first. */
export async function versionsLost(
  blobs: Blobs,
  glimpses: Glimpse[],
  recorded: Difference[],
  look: Look,
): Promise<Glimpse[]> {
  const recordedAt = Map.groupBy(recorded, ({ path }) => path)
  const atEnd = new Set(recorded.map(({ after }) => blobOf(after)))
  const lost: Glimpse[] = []
  for (const [path, versions] of Map.groupBy(glimpses, (glimpse) => glimpse.path)) {
    const ends = look(path)
    const known = new Set(
      [ends, ...(recordedAt.get(path) ?? [])].flatMap(({ before, after }) => [before, after]).map(blobOf),
    )
    let later = blobOf(ends.after)
    for (const version of versions.toReversed()) {
      const { blob } = version.state
      // A file that was moved is still there, and a copy of a database that is being written is worth nothing.
      if (known.has(blob) || atEnd.has(blob) || isDatabase(blobs, version.state)) continue
      if (await isBeginningOf(blobs, blob, later)) continue
      known.add(blob)
      lost.push(version)
      later = blob
    }
  }
  const isNew = ({ path }: Glimpse): number => Number(!look(path).before)
  return lost.sort((a, b) => isNew(a) - isNew(b))
}

/** So is each version of a log, and an empty file. */
async function isBeginningOf(blobs: Blobs, part: string, whole: string | undefined): Promise<boolean> {
  const start = await blobs.get(part)
  const rest = whole ? await blobs.get(whole) : new Uint8Array()
  return Buffer.compare(start, rest.subarray(0, start.length)) === 0
}
