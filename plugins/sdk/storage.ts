import type { AttachmentRef } from './messages.ts'

/** A plugin's own JSON values. What belongs to a session goes in its log instead. */
export interface Store<Value> {
  get(key: string): Value | undefined
  set(key: string, value: Value): void
  delete(key: string): void
  entries(): [string, Value][]
}

export interface Storage {
  open<Value>(namespace: string): Store<Value>
}

export const MAX_IMAGE_BYTES = 5 * 1024 * 1024
export const MAX_ATTACHED_TEXT_BYTES = 256 * 1024
export const MAX_ATTACHMENTS = 10

export interface Attachments {
  /** Keeps a PNG, JPEG, GIF or WebP image for as long as the session. Nothing if the bytes are not such an image. */
  saveImage(sessionId: string, bytes: Uint8Array, name?: string): Promise<AttachmentRef | undefined>
  read(id: string): Uint8Array | undefined
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    storage: Storage
    attachments: Attachments
  }
}
