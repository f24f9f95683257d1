import { createHash } from 'node:crypto'
import { BridleError, type Context, type DocumentBytes, type DocumentRenderer } from '#sdk'
import { createQueue, unlessAborted } from '#sdk/shared'
import type { Config } from './index.ts'
import type { Converted, Drawn } from './jobs.ts'
import { LibreOffice } from './libreoffice/convert.ts'
import { findLibreOffice } from './libreoffice/find.ts'
import { fontPlaces } from './pdf/font-places.ts'
import { runJob } from './threads.ts'

const CACHE_BYTES = 64 * 2 ** 20

export class Renderer implements DocumentRenderer {
  /** By content, with the latest last. */
  private readonly cache = new Map<string, Converted>()
  private readonly inTurn = createQueue()
  private readonly closing = new AbortController()
  private readonly libreOffice: LibreOffice

  constructor(
    private readonly ctx: Context,
    private readonly config: Config,
  ) {
    this.libreOffice = new LibreOffice(ctx)
  }

  async toPdf(file: DocumentBytes, signal?: AbortSignal): Promise<Converted> {
    if (file.format === 'pdf') return { bytes: file.bytes, gaps: [] }
    const key = createHash('sha256').update(file.format).update(file.bytes).digest('hex')
    const convert = async (): Promise<Converted> =>
      this.remember(key, this.cache.get(key) ?? (await this.convertInTime(file, signal)))
    return this.cache.has(key) ? convert() : unlessAborted(this.inTurn(convert), signal)
  }

  async draw(file: DocumentBytes, numbers: number[], signal?: AbortSignal): Promise<Drawn> {
    const { bytes, gaps } = await this.toPdf(file, signal)
    const fonts = fontPlaces(this.ctx.host.env)
    const drawn = await runJob('draw', { bytes, numbers, fonts }, { path: file.path, signal })
    return { ...drawn, gaps: [...gaps, ...drawn.gaps] }
  }

  async close(): Promise<void> {
    this.closing.abort()
    await this.inTurn(() => this.libreOffice.close())
  }

  private remember(key: string, converted: Converted): Converted {
    this.cache.delete(key)
    let size = [converted, ...this.cache.values()].reduce((sum, { bytes }) => sum + bytes.length, 0)
    for (const [oldest, { bytes }] of this.cache) {
      if (size <= CACHE_BYTES) break
      this.cache.delete(oldest)
      size -= bytes.length
    }
    this.cache.set(key, converted)
    return converted
  }

  private async convertInTime(file: DocumentBytes, signal?: AbortSignal): Promise<Converted> {
    const { maxSeconds } = this.config
    const ending = new AbortController()
    const late = new BridleError(
      'DOCUMENT_TOO_LARGE',
      `${file.path} takes more than ${maxSeconds} s to lay out, which is the limit.`,
    )
    const timer = setTimeout(() => ending.abort(late), maxSeconds * 1000)
    const causes = signal ? [signal, this.closing.signal] : [this.closing.signal]
    const stop = (): void => ending.abort(signal?.reason)
    for (const cause of causes) cause.addEventListener('abort', stop)
    try {
      for (const cause of causes) cause.throwIfAborted()
      return await this.convert(file, ending.signal)
    } finally {
      clearTimeout(timer)
      for (const cause of causes) cause.removeEventListener('abort', stop)
    }
  }

  private async convert(file: DocumentBytes, signal: AbortSignal): Promise<Converted> {
    const { bytes, gaps } = await runJob('prepare', file, { path: file.path, signal })
    const program = await findLibreOffice(this.config, this.ctx.host.env)
    if (!program) throw new BridleError('NO_RENDERER', `To draw ${file.path}, install LibreOffice.`)
    return { bytes: await this.libreOffice.convert(program, { ...file, bytes }, signal), gaps }
  }
}
