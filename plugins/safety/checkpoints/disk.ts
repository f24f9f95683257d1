import { dirname, isAbsolute, relative, sep } from 'node:path'
import { BridleError, type FileState, type FsNode, type FsTarget, type UncoveredReason, type Workspace } from '#sdk'
import type { Blobs } from './blobs.ts'
import { blobOf, type Sighting } from './states.ts'

/** A workspace's files as states: read into the store, and written back from it. Paths are absolute. */
export class Disk {
  constructor(
    readonly workspace: Workspace,
    readonly blobs: Blobs,
    readonly maxFileBytes: number,
    private readonly isDenied: (path: string) => boolean,
  ) {}

  /** The entry itself, with no link followed. */
  at(path: string): FsTarget {
    const below = relative(this.workspace.root, path)
    const inside = below.split(sep)[0] !== '..' && !isAbsolute(below)
    return { targetKey: path, requestedPath: path, inside, displayPath: inside ? below || '.' : path }
  }

  async look(path: string): Promise<Sighting> {
    const node = (await this.isReal(dirname(path))) ? await this.workspace.fs.inspect(this.at(path)) : undefined
    return node && this.keep(path, node)
  }

  /** Copies the entry's content into the store, if it may. */
  async keep(path: string, { type, size, mode, version }: FsNode): Promise<NonNullable<Sighting>> {
    const { fs } = this.workspace
    const uncovered = (reason: UncoveredReason): NonNullable<Sighting> => ({ kind: 'uncovered', reason, version })
    if (type === 'directory') return { kind: 'folder' }
    if (type === 'other') return uncovered('unreadable')
    if (this.isDenied(path)) return uncovered('denied')
    if (size > this.maxFileBytes) return uncovered('too-large')
    const target = this.at(path)
    const reading = type === 'link' ? fs.readLink(target) : fs.readBytes(target, undefined, this.maxFileBytes)
    const bytes = await reading.catch(() => undefined)
    return bytes ? { kind: type, blob: await this.blobs.put(bytes), mode } : uncovered('unreadable')
  }

  /** When the entry last changed or, if it is gone, the nearest folder above it. */
  async changedAt(path: string): Promise<number> {
    const node = await this.workspace.fs.inspect(this.at(path))
    return node?.changedAt ?? (dirname(path) === path ? Infinity : this.changedAt(dirname(path)))
  }

  /** Removes what is there, unless `put` can turn it into `next`. */
  async clear(path: string, current: FileState | undefined, next: FileState | undefined): Promise<void> {
    const { fs } = this.workspace
    if (!current || (current.kind === next?.kind && current.kind !== 'link')) return
    if (current.kind === 'folder' && (await fs.listDir(this.at(path))).length > 0) {
      throw new BridleError('FS_NOT_EMPTY', 'The folder has other files in it.')
    }
    await fs.remove(this.at(path))
  }

  async put(path: string, current: FileState | undefined, next: FileState): Promise<void> {
    const { fs } = this.workspace
    const target = this.at(path)
    if (!(await this.isReal(dirname(path)))) throw new BridleError('FS_BAD_PATH', 'A folder above it is now a link.')
    await fs.mkdir(next.kind === 'folder' ? target : this.at(dirname(path)))
    if (next.kind === 'folder') return
    const bytes = await this.blobs.get(next.blob)
    if (next.kind === 'link') return fs.makeLink(target, bytes)
    if (current?.kind !== 'file') await fs.writeBytes(target, new Uint8Array())
    if (current?.kind !== 'file' || blobOf(current) !== next.blob) {
      // The mode comes first: the file may be read-only now, and a private one must never be open to others.
      await this.setMode(target, next.mode | 0o200)
      await fs.writeBytes(target, bytes)
    }
    await this.setMode(target, next.mode)
  }

  /** Only a file's owner may set its mode, even to what it is. */
  private async setMode(target: FsTarget, mode: number): Promise<void> {
    const { fs } = this.workspace
    if ((await fs.inspect(target))?.mode !== mode) await fs.setMode(target, mode)
  }

  private async isReal(path: string): Promise<boolean> {
    const { fs, root } = this.workspace
    return (await fs.resolve(path, { cwd: root })).targetKey === path
  }
}
