// The copies that tools read, in Bridle's home on the workspace's machine. The database has the same
// files with their secrets masked.
import { randomUUID } from 'node:crypto'
import { type FsTarget, type Machine, SECRET_LIST_ENDING, type StoredFile } from '#sdk'
import { pathsOf } from '#sdk/node'

export type Place = Pick<Machine, 'fs' | 'bridleHome' | 'platform'>

export interface Attached extends StoredFile {
  name: string
  /** Whether what is stored has placeholders, where the user's file had secrets. */
  isMasked?: boolean
  /** The id of the copy that has those secrets. It cannot be made again. */
  exactId?: string
}

const ID_CHARS = 16
const WRITES_AT_ONCE = 16
const OWNER_ONLY = 0o700

const at = (path: string): FsTarget => ({ targetKey: path, requestedPath: path, displayPath: path, inside: false })

function join(place: Place, ...parts: string[]): string {
  return pathsOf(place).join(...parts)
}

/** One step of a path, which leads nowhere else, and which that system can hold. */
function plainName({ platform }: Place, name: string): string {
  const forbidden =
    platform === 'win32' ? /[\p{Cc}/\\<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/giu : /[\p{Cc}/]/gu
  return /^\.{0,2}$/.test(name) ? '_' : name.toWellFormed().replaceAll(forbidden, '_')
}

/** It does not depend on the session, so a path that the model has learned holds in a fork too. */
export function folderOf(place: Place, id: string): string {
  return join(place, place.bridleHome, 'attachments', plainName(place, id.slice(0, ID_CHARS)))
}

export function pathOf(place: Place, { id, name }: Pick<Attached, 'id' | 'name'>): string {
  return join(place, folderOf(place, id), plainName(place, name))
}

/** An exact copy is told by its folder, which is not named after the stored bytes. */
export function exactIdOf({ id, path }: StoredFile): string | undefined {
  const folder = path.split(/[\\/]/).at(-2) ?? ''
  return /^[\da-f]{16}$/.test(folder) && !id.startsWith(folder) ? folder : undefined
}

const secretListOf = (place: Place, id: string): FsTarget => at(folderOf(place, id) + SECRET_LIST_ENDING)

/** Before the copy is made, so that it is never there without its list. */
export async function writeSecretList(place: Place, id: string, list: string): Promise<void> {
  const all = at(join(place, folderOf(place, id), '..'))
  await place.fs.mkdir(all)
  await place.fs.setMode(all, OWNER_ONLY)
  await place.fs.writeBytes(secretListOf(place, id), Buffer.from(list))
}

export async function hasExactCopy(place: Place, copy: Pick<Attached, 'id' | 'name'>): Promise<boolean> {
  const parts = [at(pathOf(place, copy)), secretListOf(place, copy.id)]
  return (await Promise.all(parts.map((part) => place.fs.stat(part)))).every(Boolean)
}

function entryIn(place: Place, folder: FsTarget, path: string): FsTarget {
  return at(join(place, folder.targetKey, ...path.split('/').map((step) => plainName(place, step))))
}

/** The copy in the form in which it is `stored`, which names a folder's files. */
export async function readCopy(place: Place, copy: Attached, stored: Uint8Array): Promise<Uint8Array> {
  const target = at(pathOf(place, copy))
  if (copy.files === undefined) return place.fs.readBytes(target)
  const { pack, unpack } = await import('#sdk/shared/folder-archive')
  const entries = unpack(stored)
  for (const entry of entries) entry.bytes = await place.fs.readBytes(entryIn(place, target, entry.path))
  return pack(entries)
}

/** Makes the copy, unless it is there. It appears whole or not at all. */
export async function ensureCopy(
  place: Place,
  attached: Pick<Attached, 'id' | 'name' | 'files'>,
  read: () => Uint8Array,
): Promise<void> {
  const { fs } = place
  const target = at(pathOf(place, attached))
  if (await fs.stat(target)) return
  const bytes = read()
  const folder = at(folderOf(place, attached.id))
  await fs.mkdir(folder)
  await fs.setMode(folder, OWNER_ONLY)
  if (attached.files === undefined) return fs.writeBytes(target, bytes)

  const entries = (await import('#sdk/shared/folder-archive')).unpack(bytes)
  const draft = at(join(place, folder.targetKey, `.${randomUUID().slice(0, 8)}`))
  async function writeRest(): Promise<void> {
    for (let entry; (entry = entries.pop());) {
      await fs.writeBytes(entryIn(place, draft, entry.path), entry.bytes)
    }
  }
  try {
    const outcomes = await Promise.allSettled(Array.from({ length: WRITES_AT_ONCE }, writeRest))
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
    await fs.rename(draft, target)
  } catch (error) {
    await fs.remove(draft).catch(() => undefined)
    // Another session may have made the same copy meanwhile.
    if (!(await fs.stat(target))) throw error
  }
}

export async function removeCopies(place: Place, ids: string[]): Promise<void> {
  for (const part of ids.flatMap((id) => [at(folderOf(place, id)), secretListOf(place, id)]))
    if (await place.fs.stat(part)) await place.fs.remove(part)
}
