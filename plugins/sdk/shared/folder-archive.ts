// A folder is stored as one uncompressed zip file.
import { unzipSync, zipSync } from 'fflate'
import { BridleError } from '../errors.ts'
import { type AttachedEntry, MAX_FOLDER_FILES } from '../features/attached-files.ts'

/** Fixed, so that the same folder always has the same id. */
const MODIFIED = new Date(2000, 0, 1)

export function pack(entries: AttachedEntry[]): Uint8Array {
  return zipSync(Object.fromEntries(entries.map(({ path, bytes }) => [path, bytes])), { level: 0, mtime: MODIFIED })
}

/** It may have come with an imported session, so it may not grow beyond its own size. */
export function unpack(archive: Uint8Array): AttachedEntry[] {
  let [count, total] = [0, 0]
  const files = unzipSync(archive, {
    filter({ compression, size }) {
      total += size
      if (compression === 0 && ++count <= MAX_FOLDER_FILES && total <= archive.length) return true
      throw new BridleError('UNSUPPORTED_FILE', 'The attached folder is damaged.')
    },
  })
  return Object.entries(files).map(([path, bytes]) => ({ path, bytes }))
}
