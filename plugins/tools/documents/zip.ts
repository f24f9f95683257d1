// Entries stay packed until they are wanted, and those that nobody changed are written back without being unpacked.
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'
import CRC32 from 'crc-32'
import { Inflate } from 'fflate'
import { BridleError } from '#sdk/errors'
import { bufferOf, damaged, encrypted, MIB } from './formats.ts'

const MAX_UNPACKED_BYTES = 256 * MIB
const MAX_PARTS = 10_000
const PIECE_BYTES = 8192
const [STORED, DEFLATED] = [0, 8]
const [LOCAL, CENTRAL, END] = [0x04034b50, 0x02014b50, 0x06054b50]
const IN_ZIP64 = 0xffffffff

export interface ZipEntry {
  name: string
  method: number
  crc: number
  /** Unpacked. No entry is unpacked past it, so it can be trusted. */
  size: number
  packed: Buffer[]
}

export function entriesOf(bytes: Uint8Array): ZipEntry[] {
  const zip = bufferOf(bytes)
  const end = zip.lastIndexOf('PK\x05\x06')
  if (end < 0) throw damaged('its end is missing')
  const long = (at: number): number => Number(zip.readBigUInt64LE(at))
  const end64 = end >= 20 && zip.readUInt32LE(end - 20) === 0x07064b50 ? long(end - 12) : undefined
  const count = end64 ? long(end64 + 32) : zip.readUInt16LE(end + 10)
  let at = end64 ? long(end64 + 48) : zip.readUInt32LE(end + 16)
  let total = 0
  const entries: ZipEntry[] = []
  while (entries.length < count) {
    if (zip.readUInt32LE(at) !== CENTRAL) throw damaged('its list of parts is broken')
    if (zip[at + 8]! & 1) throw encrypted()
    const extras = at + 46 + zip.readUInt16LE(at + 28)
    const comment = extras + zip.readUInt16LE(at + 30)
    let wide = extras
    while (wide + 4 <= comment && zip.readUInt16LE(wide) !== 1) wide += 4 + zip.readUInt16LE(wide + 2)
    const [size = 0, length = 0, local = 0] = [24, 20, 42].map((field) => {
      const value = zip.readUInt32LE(at + field)
      return value === IN_ZIP64 ? long((wide += 8) - 4) : value
    })
    total += Math.max(size, length)
    if (total > MAX_UNPACKED_BYTES || count > MAX_PARTS) {
      const limit = `${MAX_UNPACKED_BYTES / MIB} MiB or ${MAX_PARTS} parts`
      throw new BridleError('DOCUMENT_TOO_LARGE', `unpacks to more than ${limit}, which is the limit. Have it split.`)
    }
    const start = local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28)
    entries.push({
      name: zip
        .toString('utf8', at + 46, extras)
        .replaceAll('\\', '/')
        .replace(/^\.?\//, ''),
      method: zip.readUInt16LE(at + 10),
      crc: zip.readInt32LE(at + 16),
      size,
      packed: [zip.subarray(start, start + length)],
    })
    at = comment + zip.readUInt16LE(at + 32)
  }
  return entries
}

function packedOf({ packed }: ZipEntry): Buffer {
  return packed.length === 1 ? packed[0]! : Buffer.concat(packed)
}

export function unpack(entry: ZipEntry): Buffer {
  const [{ method, size }, packed] = [entry, packedOf(entry)]
  if (method === STORED || size === 0) return packed.subarray(0, size)
  return inflateRawSync(packed, { maxOutputLength: size, chunkSize: size + constants.Z_MIN_CHUNK })
}

export function* unpackInPieces(entry: ZipEntry): Iterable<Buffer> {
  const [{ name, method, size }, packed] = [entry, packedOf(entry)]
  const ready: Uint8Array[] = []
  const inflate = new Inflate((piece) => ready.push(piece))
  let left = size
  for (let at = 0; at < packed.length; at += PIECE_BYTES) {
    const piece = packed.subarray(at, at + PIECE_BYTES)
    if (method === STORED) ready.push(piece)
    else inflate.push(piece, at + PIECE_BYTES >= packed.length)
    for (const each of ready.splice(0)) {
      if ((left -= each.length) < 0) throw damaged(`its part ${name} is longer than it says`)
      yield bufferOf(each)
    }
  }
}

export function pack(name: string, pieces: Iterable<Uint8Array>): ZipEntry {
  const packed: Buffer[] = []
  let [crc, size] = [0, 0]
  for (const piece of pieces) {
    crc = CRC32.buf(piece, crc)
    size += piece.length
    // Flushed blocks can be joined into one stream, which an empty last block ends.
    packed.push(Buffer.from(deflateRawSync(piece, { finishFlush: constants.Z_SYNC_FLUSH })))
  }
  return { name, method: DEFLATED, crc, size, packed: [...packed, deflateRawSync('')] }
}

export function zipped(entries: ZipEntry[]): Uint8Array {
  const [body, directory]: [Buffer[], Buffer[]] = [[], []]
  let offset = 0
  for (const { name, method, crc, size, packed } of entries) {
    const path = Buffer.from(name)
    const length = packed.reduce((sum, piece) => sum + piece.length, 0)
    // Version 2.0, names in UTF-8, and the first day that a zip can name.
    const shared = Buffer.concat([shorts(20, 0x800, method, 0, 0x21), longs(crc, length, size), shorts(path.length, 0)])
    body.push(longs(LOCAL), shared, path, ...packed)
    directory.push(longs(CENTRAL), shorts(20), shared, shorts(0, 0, 0), longs(0, offset), path)
    offset += 30 + path.length + length
  }
  const list = Buffer.concat(directory)
  const end = [longs(END), shorts(0, 0, entries.length, entries.length), longs(list.length, offset), shorts(0)]
  return Buffer.concat([...body, list, ...end])
}

function shorts(...values: number[]): Buffer {
  return Buffer.from(Uint16Array.from(values).buffer)
}

function longs(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer)
}
