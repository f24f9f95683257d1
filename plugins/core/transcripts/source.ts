import { closeSync, createReadStream, openSync, readSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { codeOf, messageOf, UsageError } from '#sdk'
import { MAX_FILE_BYTES, tooLarge } from './limits.ts'

const PIECE_BYTES = 64 * 1024

/** The bytes of a recording, from their start each time. A piece is good only until the next is asked for. */
export type Source = () => Iterable<Uint8Array>

export async function sourceOf(file: string): Promise<Source> {
  try {
    const stats = await stat(file)
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) {
      closeSync(openSync(file, 'r'))
      return () => piecesOf(file)
    }
    // A pipe can be read only once, and has no size.
    const bytes = stats.isFile() ? undefined : await buffer(createReadStream(file, { end: MAX_FILE_BYTES }))
    if (bytes && bytes.length <= MAX_FILE_BYTES) return inMemory(bytes)
  } catch (error) {
    const missing = codeOf(error) === 'ENOENT'
    throw new UsageError(missing ? `There is no file ${file}.` : `${file} cannot be read: ${messageOf(error)}`)
  }
  throw tooLarge(file)
}

export function inMemory(bytes: Uint8Array): Source {
  return function* () {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES)
  }
}

/** Synchronous, because it is read inside the store's transaction. */
function* piecesOf(file: string): Generator<Uint8Array> {
  const descriptor = openSync(file, 'r')
  const piece = Buffer.allocUnsafe(PIECE_BYTES)
  try {
    for (let at = 0, length; (length = readSync(descriptor, piece, { position: at })) > 0; at += length) {
      if (at + length > MAX_FILE_BYTES) throw tooLarge(file)
      yield piece.subarray(0, length)
    }
  } finally {
    closeSync(descriptor)
  }
}

export function* linesOf(fileName: string, source: Source): Generator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  function decode(piece?: Uint8Array): string {
    try {
      return decoder.decode(piece, { stream: piece !== undefined })
    } catch {
      throw new UsageError(`${fileName} is not UTF-8 text. Save it as UTF-8, or export it again.`)
    }
  }
  let begun = ''
  for (const piece of source()) {
    const lines = decode(piece).split('\n')
    lines[0] = begun + lines[0]
    begun = lines.pop()!
    yield* lines
  }
  yield begun + decode()
}
