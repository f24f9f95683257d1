import { BridleError, codeOf, messageOf } from '#sdk'

const MAX_BYTES = 5 * 1024 * 1024

/** Gives a failed connection its real cause, which `fetch` hides. */
export function reaching<Value>(url: URL, attempt: Promise<Value>): Promise<Value> {
  return attempt.catch((error: Error) => {
    if (error.name === 'AbortError') throw error
    const cause = error.cause ?? error
    throw new BridleError('WEB_UNREACHABLE', `${url.host} could not be reached: ${messageOf(cause) || codeOf(cause)}`)
  })
}

/** Counted as it is unpacked, and left as soon as it is too long. */
export async function bodyOf({ body }: Response, url: URL): Promise<Uint8Array> {
  const pieces: Uint8Array[] = []
  let size = 0
  for await (const piece of body ?? []) {
    if ((size += piece.length) > MAX_BYTES)
      throw new BridleError('WEB_TOO_LARGE', `${url.host} sent more than the limit of ${MAX_BYTES / 2 ** 20} MiB.`)
    pieces.push(piece)
  }
  return Buffer.concat(pieces)
}
