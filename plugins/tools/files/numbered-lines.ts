import { BridleError } from '#sdk'

export const MAX_LINES = 2000
export const MAX_PROGRAM_CHARS = 16_000_000
const MAX_CHARS = 50_000
const MAX_LINE_CHARS = 10_000

interface Line {
  number: number
  /** At most the start of a long line. */
  text: string
  length: number
}

/** A part of a text as `number<tab>line`, with a note on how to get whatever was left out. */
export async function numberedLines(
  pieces: AsyncIterable<string>,
  first: number,
  limit: number,
  resumeAt: (line: number) => string,
): Promise<string> {
  const shown: string[] = []
  let chars = 0
  for await (const batch of linesFrom(first, pieces)) {
    for (const line of batch) {
      const row = rowOf(line)
      chars += row.length + 1
      if (shown.length >= Math.min(limit, MAX_LINES) || chars > MAX_CHARS) {
        return `${shown.join('\n')}\n[More follows. Continue with ${resumeAt(line.number)}.]`
      }
      shown.push(row)
    }
  }
  return shown.join('\n') || '[The file is empty.]'
}

/** The same lines for a program: whole and with their endings, or an error. */
export async function rawLines(pieces: AsyncIterable<string>, first: number, limit: number): Promise<string> {
  let [text, number] = ['', 1]
  for await (const piece of pieces) {
    for (const [part] of piece.matchAll(/[^\n]*\n|[^\n]+/g)) {
      if (number >= first + limit) return text
      if (number >= first) text += part
      if (part.endsWith('\n')) number++
    }
    if (text.length > MAX_PROGRAM_CHARS)
      throw new BridleError(
        'FS_TOO_LARGE',
        `A program can be given ${MAX_PROGRAM_CHARS} characters at a time. Use offset and limit.`,
      )
  }
  return text
}

function rowOf({ number, text, length }: Line): string {
  if (length <= MAX_LINE_CHARS) return `${number}\t${text.replace(/\r$/, '')}`
  return `${number}\t${text.toWellFormed()}… [${length - MAX_LINE_CHARS} more characters in this line. Get them with a command such as cut -c.]`
}

/** The lines before `first` are only counted. */
async function* linesFrom(first: number, pieces: AsyncIterable<string>): AsyncIterable<Line[]> {
  const line: Line = { number: 1, text: '', length: 0 }
  for await (const piece of pieces) {
    const complete: Line[] = []
    for (let start = 0; start < piece.length;) {
      const lineFeed = piece.indexOf('\n', start)
      const end = lineFeed < 0 ? piece.length : lineFeed
      line.length += end - start
      if (line.number >= first)
        line.text += piece.slice(start, Math.min(end, start + MAX_LINE_CHARS - line.text.length))
      if (lineFeed < 0) break
      if (line.number >= first) complete.push({ ...line })
      line.number++
      line.text = ''
      line.length = 0
      start = end + 1
    }
    yield complete
  }
  const last = line.length > 0 ? line.number : line.number - 1
  if (last > 0 && last < first)
    throw new BridleError('FS_RANGE', `There is no line ${first}: the file ends at line ${last}.`)
  if (line.length > 0) yield [line]
}
