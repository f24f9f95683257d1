import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import type { DocumentBytes } from '#sdk'
import { BridleError } from '#sdk/errors'
import { type Converted, damaged, encrypted } from './jobs.ts'

const MAX_UNPACKED_MIB = 256
const MAX_PARTS = 10_000
const RELATION = /<(?:\w+:)?Relationship\s(?:[^>"']|"[^"]*"|'[^']*')*?(?:\/>|>\s*<\/(?:\w+:)?Relationship>)/g
const LINKED = 'Pictures and objects that the file only links to are left out.'

/** Refuses what is not an Office file or is too large, and cuts the links to other files. */
export function prepare({ format, bytes }: DocumentBytes): Converted {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  const head = buffer.toString('latin1', 0, 4)
  if (head === '') throw damaged('it is empty')
  if (head === '\xD0\xCF\x11\xE0') {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw encrypted()
    return { bytes, gaps: [] }
  }
  if (head.startsWith('PK')) return withoutLinks(bytes)
  // Many systems export a web page or RTF under one of these names.
  if (format === 'doc' || format === 'xls') return { bytes, gaps: [] }
  throw damaged(`it does not start as a ${format} file does`)
}

function withoutLinks(bytes: Uint8Array): Converted {
  if (bytes[6]! & 1) throw encrypted()
  let [size, count] = [0, 0]
  const lists = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if ((size += originalSize) > MAX_UNPACKED_MIB * 2 ** 20 || ++count > MAX_PARTS)
        throw new BridleError(
          'DOCUMENT_TOO_LARGE',
          `unpacks to more than ${MAX_UNPACKED_MIB} MiB or ${MAX_PARTS} parts, which is the limit.`,
        )
      return /\.rels$/i.test(name)
    },
  })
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
