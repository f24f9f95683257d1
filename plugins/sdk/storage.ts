import type { AttachmentRef, ResultBlock } from './messages.ts'

/** A plugin's own JSON values. What belongs to a session goes in its log instead. */
export interface Store<Value> {
  get(key: string): Value | undefined
  set(key: string, value: Value): void
  delete(key: string): void
  keys(): string[]
  entries(): [string, Value][]
}

export interface Storage {
  open<Value>(namespace: string): Store<Value>
}

/** Before scaling. */
export const MAX_IMAGE_BYTES = 50 * 1024 * 1024
/** Of all the attachments of one message. */
export const MAX_ATTACHED_BYTES = 50 * 1024 * 1024
/** Up to this size, a text file is part of the message. */
export const MAX_ATTACHED_TEXT_BYTES = 256 * 1024
export const MAX_ATTACHMENTS = 10

export interface Attachments {
  /**
   * Keeps a PNG, JPEG, GIF or WebP image for as long as the session, scaled to what providers take. Nothing if the bytes
   * are not such an image. Throws if it is damaged or too large.
   */
  saveImage(sessionId: string, bytes: Uint8Array, name?: string): Promise<AttachmentRef | undefined>
  /** Keeps any bytes for as long as the session, and gives their id. */
  saveFile(sessionId: string, bytes: Uint8Array): string
  /** Keeps the exact bytes of an image or a file that a copied log already names by its id. */
  restoreImage(sessionId: string, bytes: Uint8Array): void
  read(id: string): Uint8Array | undefined
}

/** An image in a tool's result, with what was done to it. */
export function imageBlocks(attachment: AttachmentRef): ResultBlock[] {
  const image = { type: 'image', attachment } as const
  return attachment.note ? [image, { type: 'text', text: `[${attachment.note}]` }] : [image]
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    storage: Storage
    attachments: Attachments
  }
  interface Events {
    /** Parallel, as a session is deleted: what it kept, each with the other sessions that keep the same bytes. */
    'attachments/dropped'(sessionId: string, dropped: { id: string; keptBy: string[] }[]): void | Promise<void>
  }
}
