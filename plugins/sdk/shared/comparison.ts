import { codeOf } from '../errors.ts'
import type { FileSystem } from '../workspace.ts'

export const MAX_COMPARED_BYTES = 2 * 1024 * 1024

/** Two versions of a file, or why they cannot be shown. `special` is a link, a folder or a submodule. */
export type FileComparison =
  /** With the file's own line endings. A side is absent if there was no file. */
  { kind: 'text'; before?: string; after?: string } | { kind: 'binary' | 'too-large' | 'pruned' | 'special' }

export async function compareVersions(
  fs: FileSystem,
  path: string,
  versions: [before: Uint8Array | undefined, after: Uint8Array | undefined],
): Promise<FileComparison> {
  if (versions.some((bytes) => bytes && bytes.length > MAX_COMPARED_BYTES)) return { kind: 'too-large' }
  try {
    const [before, after] = await Promise.all(versions.map(async (bytes) => bytes && fs.decodeText(bytes, path)))
    return { kind: 'text', before, after }
  } catch (error) {
    if (codeOf(error) === 'FS_BINARY') return { kind: 'binary' }
    throw error
  }
}
