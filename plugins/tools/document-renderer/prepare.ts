import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import type { DocumentBytes } from '#sdk'
import { BridleError } from '#sdk/errors'
import { featuresOf } from './features.ts'
import { isCompound, isZip } from './formats.ts'
import { type Converted, damaged, encrypted, type Prepared } from './jobs.ts'

const MAX_UNPACKED_MIB = 256
const MAX_PARTS = 10_000
const RELATION = /<(?:\w+:)?Relationship\s(?:[^>"']|"[^"]*"|'[^']*')*?(?:\/>|>\s*<\/(?:\w+:)?Relationship>)/g
const USUAL_NAMES = ['[Content_Types].xml', 'xl/workbook.xml', 'xl/sharedStrings.xml', 'xl/styles.xml']
const LINKED = 'Pictures and objects that the file only links to are left out.'

/** Refuses what is not an Office file or is too large, and cuts the links to other files. */
export function prepare({ format, bytes }: DocumentBytes): Prepared {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (bytes.length === 0) throw new BridleError('DOCUMENT_EMPTY', 'is empty.')
  if (isCompound(bytes)) {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw encrypted()
    return { bytes, gaps: [], features: [] }
  }
  if (isZip(bytes)) {
    const safe = withoutLinks(withUsualNames(bytes))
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

function withoutLinks(bytes: Uint8Array): Converted {
  const lists = unzipSync(bytes, { filter: ({ name }) => /\.rels$/i.test(name) })
  const cut: string[] = []
  const isLink = (relation: string): boolean =>
    /TargetMode/.test(relation) && !/\/hyperlink["']|["']Internal["']/.test(relation)
  for (const [name, list] of Object.entries(lists))
    lists[name] = strToU8(strFromU8(list).replace(RELATION, (each) => (isLink(each) ? (cut.push(each), '') : each)))
  if (cut.length === 0) return { bytes, gaps: [] }
  return {
    bytes: zipSync({ ...unzipSync(bytes), ...lists }, { level: 1 }),
    gaps: cut.some((relation) => /\/(image|subDocument|aFChunk|frame)["']/.test(relation)) ? [LINKED] : [],
  }
}
