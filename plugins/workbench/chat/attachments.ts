import type { StoreApi } from 'zustand'
import { MAX_ATTACHED_BYTES, MAX_ATTACHMENTS, MAX_FOLDER_FILES, messageOf, type Upload, uploadedBytes } from '#sdk'
import { base64Of } from '#sdk/ui'
import { t } from './messages.ts'
import type { Offered, OfferedFolder } from './offered-files.ts'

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
  reading?: number
}

const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
const THUMBNAIL_SIDE = 48

/** Throws if so many bytes more cannot join a message's attachments. */
function requireRoom(name: string, size: number, attached: readonly DraftFile[]): void {
  if (attached.length >= MAX_ATTACHMENTS) throw new Error(t('tooMany', { name, limit: MAX_ATTACHMENTS }))
  if (attached.reduce((sum, file) => sum + uploadedBytes(file), size) > MAX_ATTACHED_BYTES)
    throw new Error(t('tooBig', { name, limit: MAX_ATTACHED_BYTES / 2 ** 20 }))
}

function unreadable(name: string): never {
  throw new Error(t('fileUnreadable', { name }))
}

async function readFile(file: File, attached: readonly DraftFile[]): Promise<DraftFile> {
  const { name, type, size } = file
  requireRoom(name, size, attached)
  const read = { id: crypto.randomUUID(), name, base64: await base64Of(file).catch(() => unreadable(name)) }
  if (!IMAGE_TYPES.has(type)) return read
  // What is wrong with an image is told when it is sent.
  return { ...read, imageType: type, thumbnail: await thumbnailOf(file).catch(() => undefined) }
}

/** The limits are told from names and sizes, before anything is read. */
async function readFolder({ name, files }: OfferedFolder, attached: readonly DraftFile[]): Promise<DraftFile> {
  const found: { path: string; file: File }[] = []
  let size = 0
  for await (const each of files) {
    size += each.file.size
    requireRoom(name, size, attached)
    if (found.push(each) > MAX_FOLDER_FILES) throw new Error(t('tooManyInFolder', { name, limit: MAX_FOLDER_FILES }))
  }
  if (found.length === 0) throw new Error(t('emptyFolder', { name }))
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
  draft.setState(({ reading = 0 }) => ({ reading: reading + 1 }))
  for (const each of offered) {
    const attached = draft.getState().files
    try {
      const read = await (each instanceof File ? readFile(each, attached) : readFolder(each, attached))
      draft.setState((now) => ({ files: [...now.files, read] }))
    } catch (error) {
      problems.push(error instanceof DOMException ? t('fileUnreadable', { name: each.name }) : messageOf(error))
    }
    if (attached.length >= MAX_ATTACHMENTS) break
  }
  draft.setState(({ reading = 1 }) => ({ reading: reading - 1, problem: problems.join('\n') || undefined }))
}
