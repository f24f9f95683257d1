import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { BridleError } from '../../errors.ts'

export const BOM = '\uFEFF'

/** Turns bytes into text and back. A byte order mark is part of the text. */
export interface Encoding {
  name: string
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
    `${path} is encoded as ${encoding.name}, which cannot hold ${JSON.stringify(lost)}. Nothing was written. Use other characters, or convert the file first.`,
  )
}

export async function encodingOf(bytes: Buffer, path: string): Promise<Encoding> {
  const hasNul = bytes.includes(0)
  if (!hasNul && isUtf8(bytes)) return UTF8

  const [{ default: chardet }, { default: iconv }] = await Promise.all([import('chardet'), import('iconv-lite')])
  const sample = hasNul ? bytes.subarray(0, 1024) : linesBeyondAscii(bytes)
  const guesses = chardet.analyse(sample).filter(({ name }) => iconv.encodingExists(name))
  const [best] = guesses
  if (!best || (hasNul && !/^UTF-(16|32)/.test(best.name))) {
    throw new BridleError(
      'FS_BINARY',
      `${path} is not text: it has NUL bytes, so it is binary or UTF-16 without a byte order mark. Inspect it with a command instead.`,
    )
  }
  let name: string = !isSure(best) && isAllHanzi(sample) ? 'GB18030' : best.name
  // Most programs that save Chinese text know only GBK, so a file that stays within it must go on doing so.
  if (name === 'GB18030' && iconv.encode(iconv.decode(sample, name), 'GBK').equals(sample)) name = 'GBK'
  return {
    name,
    decoder: () => iconv.getDecoder(name as 'utf8', { stripBOM: false }),
    encode: (text) => iconv.encode(text, name, { addBOM: false }),
  }
}

/** Source code is mostly ASCII, which would drown the few bytes that tell encodings apart. */
function linesBeyondAscii(bytes: Buffer): Buffer {
  const text = bytes.toString('latin1')
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) return bytes.subarray(0, 1024)
  const lines = text.split('\n').filter((line) => /[\x80-\xff]/.test(line))
  return Buffer.from(lines.slice(0, 500).join('\n').slice(0, 65_536), 'latin1')
}

function isSure({ name, confidence }: { name: string; confidence: number }): boolean {
  return confidence >= (/^(UTF|Shift_JIS|EUC|Big5|GB)/.test(name) ? 20 : 50)
}

/** A few words of Chinese are too few for statistics, but their bytes come in pairs from known ranges. */
function isAllHanzi(sample: Buffer): boolean {
  return !/[\x80-\xff]/.test(sample.toString('latin1').replaceAll(/[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/g, ''))
}
