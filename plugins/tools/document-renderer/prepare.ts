import { unzipSync, zipSync } from 'fflate'
import type { DocumentBytes } from '#sdk'
import { BridleError } from '#sdk/errors'
import { featuresOf } from './features.ts'
import { isCompound, isZip } from './formats.ts'
import { damaged, encrypted, type Prepared } from './jobs.ts'
import { withoutLinks } from './links.ts'

const MAX_UNPACKED_MIB = 256
const MAX_PARTS = 10_000
const USUAL_NAMES = ['[Content_Types].xml', 'xl/workbook.xml', 'xl/sharedStrings.xml', 'xl/styles.xml']

/** Refuses what is not an Office file or is too large, and cuts the links to other files. */
export function prepare({ format, bytes }: DocumentBytes): Prepared {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (bytes.length === 0) throw new BridleError('DOCUMENT_EMPTY', 'is empty.')
  if (isCompound(bytes)) {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw encrypted()
    return { bytes, gaps: [], features: [] }
  }
  if (isZip(bytes)) {
    const usual = withUsualNames(bytes)
    const safe = withoutLinks(usual, namesIn(usual))
    return { ...safe, features: featuresOf(safe.bytes) }
  }
  // Many systems export a web page or RTF under one of these names.
  if (format === 'doc' || format === 'xls') return { bytes, gaps: [], features: [] }
  throw damaged(`it does not start as a ${format} file does`)
}

/** Some producers part folders with backslashes, or spell a name in another case than they refer to it. */
function withUsualNames(bytes: Uint8Array): Uint8Array {
  const names = namesIn(bytes)
  const usual = (name: string): string => {
    const path = name.replaceAll('\\', '/').replace(/^\//, '')
    return USUAL_NAMES.find((each) => each.toLowerCase() === path.toLowerCase()) ?? path
  }
  if (names.every((name) => usual(name) === name)) return bytes
  return zipSync(Object.fromEntries(Object.entries(unzipSync(bytes)).map(([name, part]) => [usual(name), part])), {
    level: 1,
  })
}

function tooLarge(limit: string): BridleError {
  return new BridleError('DOCUMENT_TOO_LARGE', `unpacks to more than ${limit}, which is the limit. Have it split.`)
}

function namesIn(bytes: Uint8Array): string[] {
  if (bytes[6]! & 1) throw encrypted()
  const names: string[] = []
  let size = 0
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      if ((size += originalSize) > MAX_UNPACKED_MIB * 2 ** 20) throw tooLarge(`${MAX_UNPACKED_MIB} MiB`)
      if (names.push(name) > MAX_PARTS) throw tooLarge(`${MAX_PARTS} parts`)
      return false
    },
  })
  return names
}
