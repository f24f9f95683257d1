import type { UserChange } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Disk } from './disk.ts'
import { repositoryOf } from './repositories.ts'
import { type Scanner, withMissingFolders } from './scanner.ts'
import { sharedIn } from './snapshot-lookups.ts'
import type { Difference } from './states.ts'
import { type Baseline, type Store, USER } from './store.ts'

/** Notes what the user changes, so that a call which runs meanwhile does not take it for its own. */
export async function beginUserChange(
  store: Store,
  scanner: Scanner,
  disk: Disk,
  { paths }: UserChange,
): Promise<() => Promise<void>> {
  const { address, root, fs } = disk.workspace
  const named = await withMissingFolders(disk, paths ?? [])
  const id = store.begin({ session: USER, turn: 0, callId: '', root: address, scans: !paths, named })
  const isWatched = (): boolean => store.overlapping(store.call(id)!).some(({ session }) => session !== USER)
  const baseline: Baseline = { named: [] }
  try {
    const nodes = await Promise.all(named.map((path) => fs.inspect(disk.at(path))))
    for (const path of named) baseline.named.push({ path, before: await disk.look(path, { isPrivate: true }) })
    if ((!paths || nodes.some((node) => node?.type === 'directory')) && isWatched())
      baseline.tree = (await scanner.scan(disk))?.tree
  } catch (error) {
    store.end(id, [])
    throw error
  }
  return async () => {
    let own: Difference[] = []
    try {
      if (!isWatched()) return
      const shared = sharedIn(disk.blobs.tree(baseline.tree))
      own = (await scanner.differences(disk, baseline, [], { isPrivate: true })).differences.filter(({ path }) =>
        paths ? named.some((each) => isWithin(each, path)) : repositoryOf(path, root, shared),
      )
      store.touch(id)
    } finally {
      store.end(id, own)
    }
  }
}
