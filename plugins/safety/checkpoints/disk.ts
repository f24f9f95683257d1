import { randomUUID } from 'node:crypto'
import { dirname, isAbsolute } from 'node:path'
import {
  BridleError,
  type FileState,
  type FsNode,
  type FsTarget,
  isSecretFile,
  type UncoveredReason,
  type Workspace,
} from '#sdk'
import { join, relative, separatorIn } from '#sdk/node/paths'
import { type Blobs, hash } from './blobs.ts'
import { isIndex, stagedIn } from './repositories.ts'
import { blobOf, isGitObject, type Sighting } from './states.ts'

export interface Keeping {
  /** No backup may hold it. */
  isPrivate?: boolean
  /** The repository folder that it lies in. */
  repository?: string
  /** An earlier version is covered, which is worth nothing unless this one can be put aside. */
  generous?: boolean
  /** If its owner may not read it, its mode is changed for as long as that takes. */
  mayOpen?: boolean
}

export type Open = (path: string, mode: number) => Promise<void>

const GENEROUS_BYTES = 256 * 1024 * 1024
/** As the file system names the draft of a write. */
export const DRAFT_NAME = /^\.[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\.tmp$/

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
    const inside = below.split(separatorIn(path))[0] !== '..' && !isAbsolute(below)
    return { targetKey: path, requestedPath: path, inside, displayPath: inside ? below || '.' : path }
  }

  /** Empty if it cannot be read. */
  textAt(path: string): Promise<string> {
    return this.workspace.fs.readText(this.at(path)).catch(() => '')
  }

  /** Runs `work` with the entries that it opens open to their owner, and then closes them as they were. */
  async opening<Result>(work: (open: Open) => Promise<Result>): Promise<Result> {
    const opened: [FsTarget, number][] = []
    const { fs } = this.workspace
    try {
      return await work(async (path, mode) => {
        if ((mode & 0o700) === 0o700) return
        const target = this.at(path)
        await fs.setMode(target, mode | 0o700).then(
          () => opened.push([target, mode]),
          () => undefined,
        )
      })
    } finally {
      for (const [target, mode] of opened.toReversed()) await fs.setMode(target, mode).catch(() => undefined)
    }
  }

  /** Looks that share `realFolders` check each folder for links only once. */
  async look(path: string, keeping?: Keeping, realFolders = new Map<string, Promise<boolean>>()): Promise<Sighting> {
    const folder = dirname(path)
    if (!realFolders.has(folder)) realFolders.set(folder, this.isReal(folder))
    const node = (await realFolders.get(folder)) ? await this.workspace.fs.inspect(this.at(path)) : undefined
    return node && this.keep(path, node, keeping)
  }

  /** Copies the entry's content into the store, if it may. */
  async keep(
    path: string,
    { type, size, mode, version }: FsNode,
    { isPrivate, repository, generous, mayOpen }: Keeping = {},
  ): Promise<NonNullable<Sighting>> {
    const { fs, origin } = this.workspace
    const uncovered = (reason: UncoveredReason): NonNullable<Sighting> => ({ kind: 'uncovered', reason, version })
    if (type === 'directory') return { kind: 'folder', mode }
    if (type === 'other') return uncovered('unreadable')
    if (this.isDenied(path)) return uncovered('denied')
    if (size > this.maxFileBytes && type === 'file' && !origin && isGitObject({ path, repository }))
      return { kind: type, blob: await this.blobs.packs.put(path), mode }
    const limit = generous ? GENEROUS_BYTES : this.maxFileBytes
    if (size > limit) return uncovered('too-large')
    const target = this.at(path)
    const bytes = await this.opening(async (open) => {
      if (type === 'link') return fs.readLink(target)
      if (mayOpen && !(mode & 0o400)) await open(path, mode)
      return fs.readBytes(target, undefined, limit)
    }).catch(() => undefined)
    if (!bytes) return uncovered('unreadable')
    const privacy = isSecretFile(path) ? 'secret' : isPrivate ? 'private' : undefined
    const staged = repository && isIndex(repository, path) && stagedIn(Buffer.from(bytes))
    return { kind: type, blob: await this.blobs.put(bytes, privacy), mode, ...(staged && { staged }) }
  }

  /** A stored log may know a secret by its plain hash. Gives the state under the id that one of `known` has for it. */
  async spelledAs(path: string, state: FileState | undefined, known: Sighting[]): Promise<FileState | undefined> {
    if (!state || state.kind === 'folder' || !isSecretFile(path)) return state
    const blob = hash(await this.blobs.get(state.blob))
    return known.some((each) => blobOf(each) === blob) ? { ...state, blob } : state
  }

  /** Removes the drafts that a killed write left in a folder. */
  async sweep(folder: string): Promise<void> {
    const { fs } = this.workspace
    for (const { name } of await fs.listDir(this.at(folder)))
      if (DRAFT_NAME.test(name) && (await this.isReal(folder))) await fs.remove(this.at(join(folder, name)))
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

  /** A file appears whole and with its mode, or stays as it was. */
  async put(path: string, current: FileState | undefined, next: FileState): Promise<void> {
    const { fs } = this.workspace
    const target = this.at(path)
    if (!(await this.isReal(dirname(path)))) throw new BridleError('FS_BAD_PATH', 'A folder above it is now a link.')
    await fs.mkdir(next.kind === 'folder' ? target : this.at(dirname(path)))
    if (next.kind === 'folder') return next.mode === undefined ? undefined : this.setMode(target, next.mode | 0o700)
    if (next.kind === 'link') return fs.makeLink(target, await this.blobs.get(next.blob))
    if (current?.kind === 'file' && current.blob === next.blob) return this.setMode(target, next.mode)
    const isPack = this.blobs.packs.has(next.blob)
    // This way keeps its owner and its hard links.
    if (!isPack && current?.kind === 'file' && current.mode === next.mode && next.mode & 0o200)
      return fs.writeBytes(target, await this.blobs.get(next.blob))

    const draft = this.at(join(dirname(path), `.${randomUUID()}.tmp`))
    try {
      if (isPack) await this.blobs.packs.copyTo(next.blob, draft.targetKey)
      else {
        // A private file must never be open to others.
        if (!(next.mode & 0o004)) await fs.writeBytes(draft, new Uint8Array()).then(() => this.setMode(draft, 0o600))
        await fs.writeBytes(draft, await this.blobs.get(next.blob))
      }
      await this.setMode(draft, next.mode)
      await fs.rename(draft, target)
    } catch (error) {
      await fs.remove(draft).catch(() => undefined)
      throw error
    }
  }

  /** Only a file's owner may set its mode, even to what it is. */
  async setMode(target: FsTarget, mode: number): Promise<void> {
    const { fs } = this.workspace
    if ((await fs.inspect(target))?.mode !== mode) await fs.setMode(target, mode)
  }

  private async isReal(path: string): Promise<boolean> {
    const { fs, root } = this.workspace
    return (await fs.resolve(path, { cwd: root })).targetKey === path
  }
}
