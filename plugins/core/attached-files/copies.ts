// The copies that tools read, in Bridle's home on the workspace's machine. The database has the originals.
import { randomUUID } from 'node:crypto'
import { posix, win32 } from 'node:path'
import type { FsTarget, Machine, StoredFile } from '#sdk'

export type Place = Pick<Machine, 'fs' | 'bridleHome' | 'platform'>

export interface Attached extends StoredFile {
  name: string
}

const ID_CHARS = 16
const WRITES_AT_ONCE = 16
const OWNER_ONLY = 0o700

const at = (path: string): FsTarget => ({ targetKey: path, requestedPath: path, displayPath: path, inside: false })

function join({ platform }: Place, ...parts: string[]): string {
  return (platform === 'win32' ? win32 : posix).join(...parts)
}

/** One step of a path, which leads nowhere else, and which that system can hold. */
function plainName({ platform }: Place, name: string): string {
  const forbidden =
    platform === 'win32' ? /[\p{Cc}/\\<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/giu : /[\p{Cc}/]/gu
  return /^\.{0,2}$/.test(name) ? '_' : name.toWellFormed().replaceAll(forbidden, '_')
}

/** It follows from the content alone, so a path that the model has learned holds in a fork too. */
export function folderOf(place: Place, id: string): string {
  return join(place, place.bridleHome, 'attachments', plainName(place, id.slice(0, ID_CHARS)))
}

export function pathOf(place: Place, { id, name }: Pick<Attached, 'id' | 'name'>): string {
  return join(place, folderOf(place, id), plainName(place, name))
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

  const entries = (await import('./folder-archive.ts')).unpack(bytes)
  const draft = at(join(place, folder.targetKey, `.${randomUUID().slice(0, 8)}`))
  async function writeRest(): Promise<void> {
    for (let entry; (entry = entries.pop());) {
      const steps = entry.path.split('/').map((step) => plainName(place, step))
      await fs.writeBytes(at(join(place, draft.targetKey, ...steps)), entry.bytes)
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
  for (const folder of ids.map((id) => at(folderOf(place, id))))
    if (await place.fs.stat(folder)) await place.fs.remove(folder)
}
