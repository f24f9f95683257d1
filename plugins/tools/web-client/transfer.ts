import { BridleError, codeOf, messageOf } from '#sdk'
import { readAtMost } from '#sdk/node'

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
export function bodyOf({ body }: Response, url: URL, maxBytes = MAX_BYTES): Promise<Uint8Array> {
  const message = `${url.host} sent more than the limit of ${maxBytes / 2 ** 20} MiB.`
  return readAtMost(body, maxBytes, () => new BridleError('WEB_TOO_LARGE', message))
}
