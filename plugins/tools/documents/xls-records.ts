// The records of an xls file (BIFF), and the texts in them.
import { damaged } from './formats.ts'

const CONTINUE = 0x3c
// oxfmt-ignore
const CODE_PAGES: Record<number, string> = {
  866: 'ibm866', 874: 'windows-874', 932: 'shift_jis', 936: 'gbk', 949: 'euc-kr', 950: 'big5', 10000: 'macintosh',
  10008: 'gbk', 32768: 'macintosh', 65001: 'utf-8',
}

export interface XlsRecord {
  id: number
  data: Buffer
  /** What did not fit in `data`. */
  continued: Buffer[]
}

export interface XlsText {
  text: string
  /** Where each font starts. */
  runs: { start: number; font: number }[]
}

export function* recordsOf(stream: Buffer, start: number): Iterable<XlsRecord> {
  let at = start
  const take = (): Buffer => stream.subarray(at + 4, (at += 4 + stream.readUInt16LE(at + 2)))
  while (at + 4 <= stream.length) {
    const record: XlsRecord = { id: stream.readUInt16LE(at), data: take(), continued: [] }
    while (at + 4 <= stream.length && stream.readUInt16LE(at) === CONTINUE) record.continued.push(take())
    yield record
  }
  throw damaged('its end is missing')
}

export function encodingOf(codePage: number): string {
  return CODE_PAGES[codePage] ?? `windows-${codePage >= 1250 && codePage <= 1258 ? codePage : 1252}`
}

/** Reads on from a record into those that continue it. */
export class RecordReader {
  private readonly pieces: Buffer[]
  private index = 0

  constructor(
    { data, continued }: XlsRecord,
    private at = 0,
  ) {
    this.pieces = [data, ...continued]
  }

  get isAtEnd(): boolean {
    return this.index === this.pieces.length - 1 && this.at >= this.pieces[this.index]!.length
  }

  number(bytes: number): number {
    let value = 0
    for (let place = 0; place < bytes; place++) value += this.piece()[this.at++]! * 256 ** place
    return value
  }

  /** A text of Excel 97 or later, after its length. Where it is continued, it says again how wide its characters are. */
  text(length: number): XlsText {
    if (length === 0 && this.isAtEnd) return { text: '', runs: [] }
    let flags = this.number(1)
    const runCount = flags & 8 ? this.number(2) : 0
    const phonetic = flags & 4 ? this.number(4) : 0
    let text = ''
    while (text.length < length) {
      if (this.at >= this.pieces[this.index]!.length) flags = this.number(1)
      const [piece, width] = [this.pieces[this.index]!, (flags & 1) + 1]
      const end = Math.min(this.at + (length - text.length) * width, piece.length)
      text += piece.toString(width === 2 ? 'utf16le' : 'latin1', this.at, end)
      this.at = end
    }
    const runs = Array.from({ length: runCount }, () => ({ start: this.number(2), font: this.number(2) }))
    for (let left = phonetic; left > 0 && !this.isAtEnd; left--) this.number(1)
    return { text, runs }
  }

  /** A text of Excel 95, which is in the file's code page. */
  bytes(length: number): Uint8Array {
    return Uint8Array.from({ length }, () => this.number(1))
  }

  private piece(): Buffer {
    while (this.at >= this.pieces[this.index]!.length) {
      if (++this.index === this.pieces.length) throw damaged('a record ends too soon')
      this.at = 0
    }
    return this.pieces[this.index]!
  }
}
