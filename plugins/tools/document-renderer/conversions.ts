import { createHash } from 'node:crypto'
import { BridleError, type DocumentBytes } from '#sdk'
import { createQueue, unlessAborted } from '#sdk/shared'
import type { LaidOut } from './jobs.ts'

const CACHE_BYTES = 64 * 2 ** 20

type Work = (ending: AbortSignal) => Promise<LaidOut>

/** Runs conversions one at a time, each within a time limit, and keeps their results by content. */
export class Conversions {
  /** With the latest last. */
  private readonly cache = new Map<string, LaidOut>()
  private readonly inTurn = createQueue()
  private readonly closing = new AbortController()

  constructor(private readonly maxSeconds: number) {}

  run(purpose: string, file: DocumentBytes, signal: AbortSignal | undefined, work: Work): Promise<LaidOut> {
    const key = `${purpose} ${file.format} ${createHash('sha256').update(file.bytes).digest('hex')}`
    const result = async (): Promise<LaidOut> =>
      this.remember(key, this.cache.get(key) ?? (await this.inTime(file.path, signal, work)))
    return this.cache.has(key) ? result() : unlessAborted(this.inTurn(result), signal)
  }

  close(): Promise<void> {
    this.closing.abort()
    return this.inTurn(async () => this.cache.clear())
  }

  private remember(key: string, result: LaidOut): LaidOut {
    this.cache.delete(key)
    let size = [result, ...this.cache.values()].reduce((sum, { bytes }) => sum + bytes.length, 0)
    for (const [oldest, { bytes }] of this.cache) {
      if (size <= CACHE_BYTES) break
      this.cache.delete(oldest)
      size -= bytes.length
    }
    this.cache.set(key, result)
    return result
  }

  private async inTime(path: string, signal: AbortSignal | undefined, work: Work): Promise<LaidOut> {
    const ending = new AbortController()
    const late = new BridleError(
      'DOCUMENT_TOO_LARGE',
      `${path} takes more than ${this.maxSeconds} s to lay out, which is the limit.`,
    )
    const timer = setTimeout(() => ending.abort(late), this.maxSeconds * 1000)
    const causes = signal ? [signal, this.closing.signal] : [this.closing.signal]
    const stop = (): void => ending.abort(signal?.reason)
    for (const cause of causes) cause.addEventListener('abort', stop)
    try {
      for (const cause of causes) cause.throwIfAborted()
      return await work(ending.signal)
    } finally {
      clearTimeout(timer)
      for (const cause of causes) cause.removeEventListener('abort', stop)
    }
  }
}
