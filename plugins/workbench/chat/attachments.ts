import type { StoreApi } from 'zustand'
import { MAX_ATTACHED_BYTES, MAX_ATTACHMENTS, MAX_FOLDER_FILES, messageOf, type Upload, uploadedBytes } from '#sdk'
import { base64Of, type FolderFile } from '#sdk/ui'
import { t } from './messages.ts'
import type { Offered } from './offered-files.ts'

export type DraftFile = Upload & {
  id: string
  /** The media type, if it is an image that a model can be shown. */
  imageType?: string
  /** A small data URL. The whole of a photo would stall the page. */
  thumbnail?: string
}

interface Attaching {
  files: readonly DraftFile[]
  problem?: string
  reading?: readonly { name: string }[]
}

/** What fits into the message, and has yet to be read. */
interface Admitted {
  name: string
  size: number
  read(): Promise<DraftFile>
}

const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
const THUMBNAIL_SIDE = 48

/** Throws if so many bytes more cannot join attachments of these sizes. */
function requireRoom(name: string, size: number, taken: readonly number[]): void {
  if (taken.length >= MAX_ATTACHMENTS) throw new Error(t('tooMany', { name, limit: MAX_ATTACHMENTS }))
  if (taken.reduce((sum, each) => sum + each, size) > MAX_ATTACHED_BYTES)
    throw new Error(t('tooBig', { name, limit: MAX_ATTACHED_BYTES / 2 ** 20 }))
}

function unreadable(name: string): never {
  throw new Error(t('fileUnreadable', { name }))
}

async function readFile(file: File): Promise<DraftFile> {
  const { name, type } = file
  const read = { id: crypto.randomUUID(), name, base64: await base64Of(file).catch(() => unreadable(name)) }
  if (!IMAGE_TYPES.has(type)) return read
  // What is wrong with an image is told when it is sent.
  return { ...read, imageType: type, thumbnail: await thumbnailOf(file).catch(() => undefined) }
}

/** The limits are told from names and sizes, before anything is read. */
async function admit(offered: Offered, taken: readonly number[]): Promise<Admitted> {
  const { name } = offered
  if (offered instanceof File) {
    requireRoom(name, offered.size, taken)
    return { name, size: offered.size, read: () => readFile(offered) }
  }
  const found: FolderFile[] = []
  let size = 0
  for await (const each of offered.files) {
    size += each.file.size
    requireRoom(name, size, taken)
    if (found.push(each) > MAX_FOLDER_FILES) throw new Error(t('tooManyInFolder', { name, limit: MAX_FOLDER_FILES }))
  }
  if (found.length === 0) throw new Error(t('emptyFolder', { name }))
  return { name, size, read: () => readFolder(name, found) }
}

async function readFolder(name: string, found: FolderFile[]): Promise<DraftFile> {
  const reading = found.map(async ({ path, file }) => ({
    path,
    base64: await base64Of(file).catch(() => unreadable(`${name}/${path}`)),
  }))
  return { id: crypto.randomUUID(), name, entries: await Promise.all(reading) }
}

/** The middle of an image, as a square. */
async function thumbnailOf(file: File): Promise<string> {
  const image = await createImageBitmap(file)
  const side = Math.min(image.width, image.height)
  const canvas = Object.assign(document.createElement('canvas'), { width: THUMBNAIL_SIDE, height: THUMBNAIL_SIDE })
  const [left, top] = [(image.width - side) / 2, (image.height - side) / 2]
  canvas.getContext('2d')?.drawImage(image, left, top, side, side, 0, 0, THUMBNAIL_SIDE, THUMBNAIL_SIDE)
  image.close()
  return canvas.toDataURL()
}

/** Adds the files and folders that fit, and says why the others do not. */
export async function attach(draft: StoreApi<Attaching>, offered: Offered[]): Promise<void> {
  const problems: string[] = []
  const note = (name: string, error: unknown): void =>
    void problems.push(error instanceof DOMException ? t('fileUnreadable', { name }) : messageOf(error))
  const done = (some: Offered[]): Attaching['reading'] =>
    draft.getState().reading?.filter((each) => !some.some((one) => one === each))
  draft.setState(({ reading = [] }) => ({ reading: [...reading, ...offered] }))

  const lot: (Admitted & { offered: Offered; file?: DraftFile })[] = []
  for (const each of offered) {
    const taken = [...draft.getState().files.map(uploadedBytes), ...lot.map(({ size }) => size)]
    try {
      lot.push({ ...(await admit(each, taken)), offered: each })
    } catch (error) {
      note(each.name, error)
    }
    if (taken.length >= MAX_ATTACHMENTS) break
  }

  // No small file waits behind a large one, and each still takes its place in the order given.
  for (const item of lot.toSorted((a, b) => a.size - b.size)) {
    try {
      item.file = await item.read()
      const { files } = draft.getState()
      const later = new Set(lot.slice(lot.indexOf(item)).map(({ file }) => file))
      const at = files.findIndex((file) => later.has(file))
      draft.setState({
        files: files.toSpliced(at < 0 ? files.length : at, 0, item.file),
        reading: done([item.offered]),
      })
    } catch (error) {
      note(item.name, error)
    }
  }
  draft.setState({ reading: done(offered), problem: problems.join('\n') || undefined })
}
