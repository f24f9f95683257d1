// The window's end of a page's requests for files. A page may ask for anything, as often as it likes.
import { messageOf } from '#sdk'
import type { FrameProps } from '#sdk/ui'
import type { FileAnswer } from './wire.ts'

const AT_ONCE = 6
const MAX_WAITING = 5000
const ALLOWANCE = { mib: 256, periodMs: 60_000 }

/** For one load of one page. */
export class FileRelay {
  private waiting: string[] = []
  private reading = 0
  private used = { since: 0, bytes: 0 }
  private closed = false

  constructor(
    private readonly props: () => FrameProps,
    private readonly answer: (answer: FileAnswer) => void,
  ) {}

  ask(paths: unknown): void {
    const asked = Array.isArray(paths) ? paths.map(String) : []
    const room = MAX_WAITING - this.waiting.length
    this.waiting.push(...asked.slice(0, room))
    for (const path of asked.slice(room, room + MAX_WAITING))
      this.answer({ path, failure: 'The card asks for too many files at once.' })
    while (this.reading < AT_ONCE && this.waiting.length > 0) void this.work()
  }

  close(): void {
    this.closed = true
    this.waiting = []
  }

  private async work(): Promise<void> {
    this.reading++
    for (let path = this.waiting.shift(); path !== undefined; path = this.waiting.shift()) {
      const outcome = await this.read(path).catch((error: unknown) => ({ failure: messageOf(error) }))
      if (!this.closed) this.answer({ path, ...outcome })
    }
    this.reading--
  }

  private async read(path: string): Promise<Pick<FileAnswer, 'file'>> {
    const { onFile } = this.props()
    if (!onFile) throw new Error('This page has no files. Put what it needs into its HTML.')
    if (Date.now() - this.used.since > ALLOWANCE.periodMs) this.used = { since: Date.now(), bytes: 0 }
    if (this.used.bytes > ALLOWANCE.mib * 2 ** 20) throw new Error(`A card may load ${ALLOWANCE.mib} MiB a minute.`)
    const file = await onFile(path)
    this.used.bytes += (file.base64.length * 3) / 4
    return { file }
  }
}
