import { readdirSync, readFileSync, statSync } from 'node:fs'

const MAX_FILE_BYTES = 1_000_000

/** Empty unless it is a small, plain file: reading a pipe would never end. */
export function textOf(file: string, encoding: BufferEncoding = 'utf8'): string {
  try {
    const stat = statSync(file, { throwIfNoEntry: false })
    return stat?.isFile() && stat.size < MAX_FILE_BYTES ? readFileSync(file, encoding) : ''
  } catch {
    return ''
  }
}

/** None if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}
