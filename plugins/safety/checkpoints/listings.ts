import type { FsNode } from '#sdk'
import type { Disk } from './disk.ts'

/** Fewer entries are listed sooner than they are asked about. */
const MANY_ENTRIES = 2000

type Nodes = Map<string, FsNode>
export type List = (folder: string) => Promise<Nodes>

interface Listing {
  nodes: Nodes
  /** Taken before the folder was listed, so a change in between only has it listed again. */
  fingerprint?: string
}

/** Lists a workspace's folders for one snapshot after another. Those that are still as they were are not listed again. */
export class Listings {
  private last = new Map<string, Listing>()

  /** `work` takes one snapshot. */
  async during<Result>(disk: Disk, work: (list: List) => Promise<Result>): Promise<Result> {
    const { fs } = disk.workspace
    if (!fs.fingerprintDirs) return work((folder) => fs.inspectDir(disk.at(folder)))
    const { last } = this
    const entries = [...last.values()].reduce((sum, { nodes }) => sum + nodes.size, 0)
    const fingerprints = entries < MANY_ENTRIES ? undefined : await fs.fingerprintDirs([...last.keys()])
    const listed = new Map<string, Listing>()
    const result = await work(async (folder) => {
      const [known, fingerprint] = [last.get(folder), fingerprints?.get(folder)]
      const isAsBefore = fingerprint !== undefined && known?.fingerprint === fingerprint
      const listing = isAsBefore ? known : { fingerprint, nodes: await fs.inspectDir(disk.at(folder)) }
      listed.set(folder, listing)
      return listing.nodes
    })
    this.last = listed
    return result
  }
}
