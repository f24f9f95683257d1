// A model's answer crosses the bridge a chunk at a time, and the reader sets the pace.
import type { StreamChunk } from '#sdk'

export type Emit = (chunk: StreamChunk) => Promise<void>
export type Pull = () => Promise<StreamChunk | undefined>

export async function pour(chunks: AsyncIterable<StreamChunk>, emit: Emit): Promise<void> {
  for await (const chunk of chunks) await emit(chunk)
}

export async function* drain(pull: Pull): AsyncIterable<StreamChunk> {
  for (let chunk = await pull(); chunk; chunk = await pull()) yield chunk
}
