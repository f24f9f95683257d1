import type { DocumentFormat } from '#sdk'
import { BridleError } from '#sdk/errors'

export const MIB = 1024 * 1024
export const MAX_FILE_BYTES = 64 * MIB

/** A file of an older or another program is read as the format of its kind. A `.ppt` is only explained. */
const FORMATS: [RegExp, DocumentFormat][] = [
  [/\.pdf$/i, 'pdf'],
  [/\.doc[xm]?$/i, 'docx'],
  [/\.(xls[xm]?|ods)$/i, 'xlsx'],
  [/\.ppt[xm]?$/i, 'pptx'],
  [/\.[ct]sv$/i, 'csv'],
]

export function formatOf(path: string): DocumentFormat {
  return FORMATS.find(([name]) => name.test(path))?.[1] ?? 'text'
}

/** Inside a thread, a message starts with its verb. The file's name is put before it on the way out. */
export function damaged(reason: string): BridleError {
  return new BridleError('DOCUMENT_DAMAGED', `is damaged: ${reason.replace(/\.$/, '')}. Ask for another copy.`)
}

export function encrypted(): BridleError {
  return new BridleError('DOCUMENT_ENCRYPTED', 'is encrypted. Ask for a copy saved without a password.')
}

export function refused(reason: string): BridleError {
  return new BridleError('DOCUMENT_REFUSED', `was not written: ${reason}`)
}

export function misnamed(format: DocumentFormat, what: string, remedy: string): BridleError {
  return new BridleError('DOCUMENT_DAMAGED', `is not a ${format} file but ${what}. ${remedy}`)
}

export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}

/** By the first bytes. `records` are those of an xls file, without the compound file around them. */
export function containerOf(bytes: Uint8Array): 'zip' | 'compound' | 'records' | 'pdf' | undefined {
  const start = bufferOf(bytes).toString('hex', 0, 4)
  if (/^09(0004|020[46]|0406|08..)00/.test(start)) return 'records'
  return ({ '504b0304': 'zip', d0cf11e0: 'compound', '25504446': 'pdf' } as const)[start]
}

/** Throws unless the bytes start as the format does, and says what they are instead. */
export function requireSignature(format: DocumentFormat, bytes: Uint8Array): void {
  const buffer = bufferOf(bytes)
  const head = buffer.toString('latin1', 0, 1024)
  if (format === 'pdf' ? head.includes('%PDF-') : head.startsWith('PK')) return
  if (head === '') throw damaged('it is empty')
  if (head.startsWith('\xD0\xCF\x11\xE0')) {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw encrypted()
    throw misnamed(format, 'in the old Office format (.doc, .xls or .ppt)', `Ask for it to be saved as .${format}.`)
  }
  const copyTo = (name: string): string => `Copy it to a name that ends in .${name} and read that.`
  if (head.startsWith('%PDF-')) throw misnamed(format, 'a PDF', copyTo('pdf'))
  if (/<(!doctype html|html|table|body)\b/i.test(head)) throw misnamed(format, 'a web page (HTML)', copyTo('html'))
  if (head.startsWith('{\\rtf')) throw misnamed(format, 'RTF', `Ask for it to be saved as .${format}.`)
  if (head.startsWith('\xFF\xFE') || /^[\t\r\n -\xFF]+$/.test(head))
    throw misnamed(format, 'plain text, or a damaged file', copyTo('txt'))
  throw damaged(`it does not start as a ${format} file does`)
}
