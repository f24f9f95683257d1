// When each file changed during a command, and which changed together.
import { dirname } from 'node:path'
import { byDepth } from './by-depth.ts'
import type { Disk } from './disk.ts'
import { blobOf, type Difference } from './states.ts'

/** Changes further apart than this do not belong together. */
const QUIET_MS = 1000

/** By path. A move has the time of its arrival, and a deletion that of the last change in its folder. */
export async function changeTimes(disk: Disk, differences: Difference[]): Promise<Map<string, number>> {
  const arrivals = new Map(differences.flatMap(({ path, before, after }) => (before ? [] : [[blobOf(after), path]])))
  arrivals.delete(undefined)
  const witnessOf = ({ path, before, after }: Difference): string =>
    after ? path : (arrivals.get(blobOf(before)) ?? dirname(path))
  const times = new Map<string, number>()
  await byDepth(
    [...new Set(differences.map(witnessOf))].map((absolute) => ({ absolute })),
    'downwards',
    async ({ absolute }) => times.set(absolute, await disk.changedAt(absolute).catch(() => Infinity)),
  )
  return new Map(differences.map((difference) => [difference.path, times.get(witnessOf(difference))!]))
}

/** The paths in order of time, split wherever nothing changed for a while. */
export function burstsAmong(paths: string[], times: Map<string, number>): string[][] {
  const bursts: string[][] = []
  let last = -Infinity
  for (const path of paths.toSorted((a, b) => times.get(a)! - times.get(b)!)) {
    if (!(times.get(path)! - last <= QUIET_MS)) bursts.push([])
    bursts.at(-1)!.push(path)
    last = times.get(path)!
  }
  return bursts
}
