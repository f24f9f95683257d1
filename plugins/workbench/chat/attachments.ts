import type { StoreApi } from 'zustand'
import { MAX_ATTACHED_TEXT_BYTES, MAX_ATTACHMENTS, MAX_IMAGE_BYTES, messageOf, type UploadedFile } from '#sdk'
import { base64Of } from '#sdk/ui'
import { t } from './messages.ts'

export interface DraftFile extends UploadedFile {
  id: string
  /** The media type, if it is an image that a model can be shown. */
  imageType?: string
  /** A small data URL. The whole of a photo would stall the page. */
  thumbnail?: string
}

const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])
const THUMBNAIL_SIDE = 48

/** Why a file cannot join those of a message. It is told from the size, before anything is read. */
function refusalOf({ name, type, size }: File, attached: readonly DraftFile[]): string | undefined {
  if (attached.length >= MAX_ATTACHMENTS) return t('tooMany', { name, limit: MAX_ATTACHMENTS })
  if (IMAGE_TYPES.has(type)) {
    const total = attached.reduce((sum, { imageType, base64 }) => sum + (imageType ? (base64.length * 3) / 4 : 0), size)
    return total > MAX_IMAGE_BYTES ? t('imageTooBig', { name, limit: MAX_IMAGE_BYTES / 2 ** 20 }) : undefined
  }
  return size > MAX_ATTACHED_TEXT_BYTES
    ? t('fileTooBig', { name, limit: MAX_ATTACHED_TEXT_BYTES / 2 ** 10 })
    : undefined
}

async function readAttachment(file: File): Promise<DraftFile> {
  const { name, type } = file
  const base64 = await base64Of(file).catch(() => Promise.reject(new Error(t('fileUnreadable', { name }))))
  return { id: crypto.randomUUID(), name, base64, imageType: IMAGE_TYPES.has(type) ? type : undefined }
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

/** Adds the files that fit, and says why the others do not. */
export async function attach(
  draft: StoreApi<{ files: readonly DraftFile[]; problem?: string }>,
  files: File[],
): Promise<void> {
  const problems: string[] = []
  for (const file of files) {
    const attached = draft.getState().files
    try {
      const refusal = refusalOf(file, attached)
      if (refusal) throw new Error(refusal)
      const read = await readAttachment(file)
      // What is wrong with an image is told when it is sent.
      if (read.imageType) read.thumbnail = await thumbnailOf(file).catch(() => undefined)
      draft.setState((now) => ({ files: [...now.files, read] }))
    } catch (error) {
      problems.push(messageOf(error))
    }
    if (attached.length >= MAX_ATTACHMENTS) break
  }
  draft.setState({ problem: problems.join('\n') || undefined })
}
