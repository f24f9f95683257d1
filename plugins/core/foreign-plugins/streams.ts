import { Readable } from 'node:stream'
import type { StreamChunk } from '#sdk'
import { checked } from './access.ts'
import { Chunk } from './shapes.ts'

const IDLE_MS = 5 * 60_000

/** The chunks that a guest emits during a call. It is told to stop when the reader leaves, or after a long silence. */
export async function* streamFrom(
  signal: AbortSignal,
  call: (emit: (chunk: unknown) => unknown, signal: AbortSignal) => Promise<unknown>,
): AsyncIterable<StreamChunk> {
  const leaving = new AbortController()
  const chunks = new Readable({ objectMode: true, read() {}, signal })
  const idle = setTimeout(() => chunks.destroy(new Error('The plugin sent nothing for five minutes.')), IDLE_MS)
  const emit = checked([Chunk], (chunk) => {
    leaving.signal.throwIfAborted()
    idle.refresh()
    chunks.push(chunk)
  })
  call(emit, leaving.signal).then(
    () => chunks.push(null),
    (error: Error) => chunks.destroy(error),
  )
  try {
    yield* chunks
  } finally {
    clearTimeout(idle)
    leaving.abort()
  }
}
