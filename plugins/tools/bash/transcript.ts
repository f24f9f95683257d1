import { stripVTControlCharacters } from 'node:util'

/** This much is kept of each end of a command's output. */
const KEPT_CHARS = 2_000_000

/** Output of any length in bounded memory. */
export class Transcript {
  private head = ''
  private tail: string[] = []
  private tailChars = 0
  private dropped = 0

  add(text: string): void {
    if (this.head.length < KEPT_CHARS) {
      this.head += text
      return
    }
    this.tail.push(text)
    this.tailChars += text.length
    while (this.tailChars > KEPT_CHARS && this.tail.length > 1) {
      const { length } = this.tail.shift() ?? ''
      this.tailChars -= length
      this.dropped += length
    }
  }

  /** Nothing if some of it was not kept. */
  raw(): string | undefined {
    return this.dropped > 0 ? undefined : this.head + this.tail.join('')
  }

  /** As a terminal would leave it: no escape codes, and of a line that was redrawn only its last state. */
  text(): string {
    const gap = this.dropped > 0 ? `\n[${this.dropped} characters were not kept.]\n` : ''
    const plain = stripVTControlCharacters(this.head + gap + this.tail.join(''))
    const lines = plain.includes('\r')
      ? plain.split('\n').map((line) => line.split('\r').findLast(Boolean) ?? '')
      : [plain]
    return lines.join('\n').replaceAll(/[^\P{Cc}\n\t]/gu, '\uFFFD')
  }
}
