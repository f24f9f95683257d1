import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { BridleError } from '../../errors.ts'

export const BOM = '\uFEFF'

/** With more kinds of bytes beyond ASCII than this, the detector is seldom wrong. */
const FEW_KINDS = 16

export const COMMON_ENCODINGS =
  'windows-1252 GBK Big5 Shift_JIS EUC-JP EUC-KR windows-1250 windows-1251 windows-1254 windows-1253 windows-1257 ISO-8859-2 KOI8-R'.split(
    ' ',
  )

/** Turns bytes into text and back. A byte order mark is part of the text. */
export interface Encoding {
  name: string
  /** It was guessed from too little to rely on. */
  doubtful?: boolean
  decoder(): { write(bytes: Buffer): string; end(): string | undefined }
  encode(text: string): Buffer
}

export const UTF8: Encoding = {
  name: 'UTF-8',
  decoder: () => new StringDecoder('utf8'),
  encode: (text) => Buffer.from(text),
}

export function decode(bytes: Buffer, encoding: Encoding): string {
  const decoder = encoding.decoder()
  return decoder.write(bytes) + (decoder.end() ?? '')
}

/** Encodes text, or refuses if any of it would be lost. */
export function encodeExactly(text: string, encoding: Encoding, path: string): Buffer {
  const survives = (part: string): boolean => decode(encoding.encode(part), encoding) === part
  const bytes = encoding.encode(text)
  if (decode(bytes, encoding) === text) return bytes
  const lost = [...new Set(text)].find((character) => !survives(character))
  throw new BridleError(
    'FS_ENCODING',
    `${path} is encoded as ${encoding.name}, which cannot hold ${JSON.stringify(lost)}. Nothing was written. If its text looks wrong, read it with another \`encoding\`. Otherwise use other characters, or convert the file first.`,
  )
}

/** The one that is `told`, or else the one that the bytes show or suggest. */
export async function encodingOf(bytes: Buffer, path: string, told?: string): Promise<Encoding> {
  if (told) return encodingNamed(told)
  const mark = bytes.toString('hex', 0, 2)
  if (mark === 'fffe' || mark === 'feff') return encodingNamed(mark === 'fffe' ? 'UTF-16LE' : 'UTF-16BE')
  if (isBinary(bytes)) {
    throw new BridleError(
      'FS_BINARY',
      `${path} is not text: it has NUL bytes, so it is binary or UTF-16 without a byte order mark. Give its encoding, or inspect it with a command.`,
    )
  }
  if (isUtf8(bytes) || isDamagedUtf8(bytes)) return UTF8
  return { ...(await encodingNamed(await guessEncoding(bytes))), doubtful: isTooLittleToTell(bytes) }
}

export function isTooLittleToTell(bytes: Uint8Array): boolean {
  const kinds = new Set<number>()
  return !bytes.some((byte) => byte > 0x7f && kinds.add(byte).size > FEW_KINDS)
}

/** What a file has already is saved as the same bytes whatever the guess. A new character would not be. */
export function requireSureEncoding({ name, doubtful }: Encoding, before: string, after: string, path: string): void {
  const known = new Set(doubtful ? before.match(/\P{ASCII}/gu) : [])
  const added = doubtful && after.match(/\P{ASCII}/gu)?.find((character) => !known.has(character))
  if (!added) return
  throw new BridleError(
    'FS_ENCODING_UNSURE',
    `${path} seems to be ${name}, but has too little text to be sure, and ${JSON.stringify(added)} would be garbled if it is not. Nothing was written. Read it with the \`encoding\` in which it looks right, then make the change again.`,
  )
}

async function encodingNamed(label: string): Promise<Encoding> {
  if (/^utf-?8$/i.test(label)) return UTF8
  const { default: iconv } = await import('iconv-lite')
  if (!iconv.encodingExists(label) || /^(hex|base64|binary|utf-?(16|32))$/i.test(label))
    throw new BridleError(
      'FS_ENCODING',
      `"${label}" is not a known encoding. Use a name such as GBK, Big5, Shift_JIS, windows-1252 or UTF-16LE.`,
    )
  return {
    name: label,
    decoder: () => iconv.getDecoder(label, { stripBOM: false }),
    encode: (text) => iconv.encode(text, label, { addBOM: false }),
  }
}

/** Where the bytes say little, it leans towards the user's own language, which the detector takes as a country's domain. */
export async function guessEncoding(
  bytes: Uint8Array,
  locale = new Intl.NumberFormat().resolvedOptions().locale,
): Promise<string> {
  const { EncodingDetector } = await import('chardetng-wasm/dist/chardetng_wasm.js')
  const { language, script } = new Intl.Locale(locale).maximize()
  const country = new Intl.Locale(language, { script }).maximize().region?.toLowerCase()
  const detector = EncodingDetector.new()
  try {
    detector.feed(bytes)
    return detector.guess(isTooLittleToTell(bytes) ? country : undefined, false)
  } finally {
    detector.free()
  }
}

/** A log may have a few runs of NULs, left by a crash, and is text all the same. */
function isBinary(bytes: Buffer): boolean {
  if (!bytes.includes(0)) return false
  const text = bytes.toString('latin1')
  const printed = text.replaceAll(/\0+/g, '')
  // oxlint-disable-next-line no-control-regex
  const hasControls = /[\x01-\x06\x0e-\x1a]/.test(printed)
  return hasControls || !printed.includes('\n') || text.split(/\0+/).length * 4 > printed.length
}

/** The detector rules UTF-8 out at the first bad byte. */
function isDamagedUtf8(bytes: Buffer): boolean {
  const beyondAscii = bytes.toString('utf8').replaceAll(/\p{ASCII}+/gu, '')
  return beyondAscii.length > 10 * (beyondAscii.length - beyondAscii.replaceAll('\uFFFD', '').length)
}
