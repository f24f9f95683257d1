// What SQLite makes of a database's files when it opens them. The layouts are those of sqlite.org/fileformat.html.
// SQLite itself cannot do this here: the copies are not on disk, and an encrypted database has no key.
const [LOG_HEADER, FRAME_HEADER, JOURNAL_HEADER] = [32, 24, 28]
const LOG_MAGIC = 0x377f0682
const JOURNAL_MAGIC = 0xd9d505f920a163d7n
const CHECKSUM_STRIDE = 200

/** The main file with the log's committed pages in it. */
export function withLog(main: Buffer, log: Buffer): Buffer {
  if (log.length < LOG_HEADER || (log.readUInt32BE(0) & ~1) !== LOG_MAGIC) return main
  const pageBytes = log.readUInt32BE(8)
  const words = new DataView(log.buffer, log.byteOffset, log.length)
  const isLittleEndian = log.readUInt32BE(0) === LOG_MAGIC
  let [first, second] = [0, 0]
  function sum(from: number, length: number): void {
    for (let at = from; at < from + length; at += 8) {
      first = (first + words.getUint32(at, isLittleEndian) + second) >>> 0
      second = (second + words.getUint32(at + 4, isLittleEndian) + first) >>> 0
    }
  }

  sum(0, LOG_HEADER - 8)
  const frames: Buffer[] = []
  for (
    let at = LOG_HEADER;
    pageBytes % 8 === 0 && at + FRAME_HEADER + pageBytes <= log.length;
    at += FRAME_HEADER + pageBytes
  ) {
    sum(at, 8)
    sum(at + FRAME_HEADER, pageBytes)
    // The sums run on from the header, so they fail for a torn frame and for one from before the log began again.
    if (log.readUInt32BE(at + 16) !== first || log.readUInt32BE(at + 20) !== second) break
    frames.push(log.subarray(at, at + FRAME_HEADER + pageBytes))
  }
  const committed = frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1)
  if (committed.length === 0) return main
  const image = Buffer.concat([main], Math.min(committed.at(-1)!.readUInt32BE(4) * pageBytes, main.length + log.length))
  for (const frame of committed) frame.copy(image, Math.max(frame.readUInt32BE(0) - 1, 0) * pageBytes, FRAME_HEADER)
  return image
}

/** The main file without the transaction that the journal's writer left unfinished. */
export function rolledBack(main: Buffer, journal: Buffer): Buffer {
  const hasHeader = (at: number): boolean =>
    at + JOURNAL_HEADER <= journal.length && journal.readBigUInt64BE(at) === JOURNAL_MAGIC
  if (!hasHeader(0)) return main
  const [pages, sectorBytes, pageBytes] = [journal.readUInt32BE(16), journal.readUInt32BE(20), journal.readUInt32BE(24)]
  if (sectorBytes < JOURNAL_HEADER || pageBytes === 0) return main
  const image = Buffer.concat([main], Math.min(pages * pageBytes, main.length + journal.length))
  for (let at = 0; hasHeader(at); at = Math.ceil(at / sectorBytes) * sectorBytes) {
    const [count, nonce] = [journal.readUInt32BE(at + 8), journal.readUInt32BE(at + 12)]
    at += sectorBytes
    for (let left = count; left > 0; left--, at += pageBytes + 8) {
      if (at + pageBytes + 8 > journal.length) return image
      const [number, page] = [journal.readUInt32BE(at), journal.subarray(at + 4, at + 4 + pageBytes)]
      let checksum = nonce
      for (let byte = pageBytes - CHECKSUM_STRIDE; byte > 0; byte -= CHECKSUM_STRIDE) checksum += page[byte]!
      if (number === 0 || checksum >>> 0 !== journal.readUInt32BE(at + 4 + pageBytes)) return image
      page.copy(image, (number - 1) * pageBytes)
    }
  }
  return image
}
