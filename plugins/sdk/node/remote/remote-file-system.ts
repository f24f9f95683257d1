import type { Disposer, FileSystem, FsEntry, FsNode, FsTarget } from '#sdk'
import { BaseFileSystem } from '#sdk/node/files/index'
import { FolderWatches } from './folder-watches.ts'
import type { Link } from './link.ts'
import { RemoteVolume } from './remote-volume.ts'

/** How soon a change of our own is looked for. A write is several changes. */
const SETTLE_MS = 50

export class RemoteFileSystem extends BaseFileSystem implements FileSystem {
  /** The paths that last led somewhere else. */
  readonly detours = new Map<string, string>()
  private readonly remote: RemoteVolume
  private readonly watches: FolderWatches

  constructor(link: Link) {
    const remote = new RemoteVolume(link, () => this.watches.lookIn(SETTLE_MS))
    super(remote)
    this.remote = remote
    this.watches = new FolderWatches(
      (folder) => this.nodesIn(folder),
      () => link.status.state === 'connected',
    )
  }

  override async resolve(path: string, options: { cwd: string }): Promise<FsTarget> {
    const target = await super.resolve(path, options)
    if (target.targetKey === target.requestedPath) this.detours.delete(path)
    else this.detours.set(path, target.targetKey)
    return target
  }

  async listDir({ targetKey }: FsTarget): Promise<FsEntry[]> {
    const described = (await this.remote.list(targetKey)).map(async ({ name, node: { type } }) => {
      if (type !== 'link') return { name, type }
      const linked = await this.remote.stat(`${targetKey}/${name}`).catch(() => undefined)
      return { name, type: linked?.type ?? 'other' }
    })
    return (await Promise.all(described)).toSorted((a, b) => (a.name < b.name ? -1 : 1))
  }

  inspect({ requestedPath }: FsTarget): Promise<FsNode | undefined> {
    return this.remote.inspect(requestedPath)
  }

  inspectDir({ targetKey }: FsTarget): Promise<Map<string, FsNode>> {
    return this.nodesIn(targetKey)
  }

  readLink({ requestedPath }: FsTarget): Promise<Uint8Array> {
    return this.remote.readLink(requestedPath)
  }

  makeLink({ requestedPath }: FsTarget, leadsTo: Uint8Array): Promise<void> {
    return this.remote.makeLink(requestedPath, leadsTo)
  }

  setMode({ targetKey }: FsTarget, mode: number): Promise<void> {
    return this.remote.setMode(targetKey, mode)
  }

  watch({ targetKey }: FsTarget, onChange: (name?: string) => void): Disposer {
    return this.watches.add(targetKey, onChange)
  }

  private async nodesIn(folder: string): Promise<Map<string, FsNode>> {
    return new Map((await this.remote.list(folder)).map(({ name, node }) => [name, node]))
  }
}
