// dsh's `attachments`, and its names for the fields of an image.
import type { AttachmentRef } from '#sdk'
import { acting } from './acting.ts'
import { kernel } from './kernel.ts'

interface Image {
  data: Uint8Array
  name?: string
}
type Size = Record<'width' | 'height', number>

const MAX_IMAGE_BYTES = 20 * 1024 * 1024

/** Gives every image in a value dsh's fields too. They stay out of its JSON, so the kernel gets back what it sent. */
export function nameImages<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value
  const { type, attachment } = value as { type?: string; attachment?: AttachmentRef }
  if (type === 'image' && attachment?.id && !('attachmentId' in attachment)) {
    const sent = { ...attachment }
    Object.assign(attachment, { attachmentId: sent.id, bytes: sent.size })
    Object.defineProperty(attachment, 'toJSON', { value: () => sent })
  } else if (!('toJSON' in value)) Object.values(value).forEach(nameImages)
  return value
}

async function saveImage({ data, name }: Image): Promise<object> {
  const saved = await kernel.call('attachments.save', acting.current(), data, name)
  const { id, size, mediaType, width, height } = saved as AttachmentRef & Size
  return { attachmentId: id, bytes: size, mediaType, width, height, ...(name && { name }) }
}

export const attachments = {
  imageLimits: {
    maxImageBytes: MAX_IMAGE_BYTES,
    maxMessageImageBytes: MAX_IMAGE_BYTES,
    mediaTypes: ['image/png', 'image/jpeg', 'image/webp', 'image/gif'],
  },
  saveImage,
  saveImages: (images: Image[]) => Promise.all(images.map(saveImage)),
  async readImage(ref: { attachmentId?: string; id?: string }): Promise<object> {
    const { data, ...size } = (await kernel.call('attachments.read', ref.attachmentId ?? ref.id)) as Image & Size
    return { ref: { ...ref, ...size }, data }
  },
}
