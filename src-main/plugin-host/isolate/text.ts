import { natives } from './natives.ts'

export class TextEncoder {
  encode(text = ''): Uint8Array {
    const bytes = unescape(encodeURIComponent(text.toWellFormed()))
    return Uint8Array.from(bytes, (character) => character.charCodeAt(0))
  }
}

/** It decodes whole texts, not streams. */
export class TextDecoder {
  constructor(readonly encoding = 'utf-8') {}

  decode(input: Uint8Array | ArrayBuffer = new Uint8Array()): string {
    const hex = Array.from(new Uint8Array(input), (byte) => (byte + 256).toString(16).slice(1)).join('')
    return JSON.parse(natives.decode(this.encoding, hex)) as string
  }
}

export const crypto = {
  randomUUID: (): string => natives.random().replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-'),
}
