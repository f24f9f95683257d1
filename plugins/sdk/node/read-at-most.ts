/** All of a stream's bytes. It is left, with the error, as soon as it has more than `limit`. */
export async function readAtMost(
  stream: AsyncIterable<Uint8Array> | null,
  limit: number,
  tooLarge: () => Error,
): Promise<Buffer> {
  const pieces: Uint8Array[] = []
  let size = 0
  for await (const piece of stream ?? []) {
    if ((size += piece.length) > limit) throw tooLarge()
    pieces.push(piece)
  }
  return Buffer.concat(pieces)
}
