import { BridleError } from '#sdk'

export const MAX_LINES = 2000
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
  let total = 0
  for await (const batch of linesOf(pieces)) {
    for (const line of batch) {
      total = line.number
      if (line.number < first) continue
      const row = rowOf(line)
      chars += row.length + 1
      if (shown.length >= Math.min(limit, MAX_LINES) || chars > MAX_CHARS) {
        return `${shown.join('\n')}\n[More follows. Continue with ${resumeAt(line.number)}.]`
      }
      shown.push(row)
    }
  }
  if (total === 0) return '[The file is empty.]'
  if (shown.length === 0)
    throw new BridleError('FS_RANGE', `There is no line ${first}: the file ends at line ${total}.`)
  return shown.join('\n')
}

function rowOf({ number, text, length }: Line): string {
  if (length <= MAX_LINE_CHARS) return `${number}\t${text.replace(/\r$/, '')}`
  return `${number}\t${text.toWellFormed()}… [${length - MAX_LINE_CHARS} more characters in this line. Get them with a command such as cut -c.]`
}

async function* linesOf(pieces: AsyncIterable<string>): AsyncIterable<Line[]> {
  let line: Line = { number: 1, text: '', length: 0 }
  for await (const piece of pieces) {
    const complete: Line[] = []
    for (const [index, part] of piece.split('\n').entries()) {
      if (index > 0) {
        complete.push(line)
        line = { number: line.number + 1, text: '', length: 0 }
      }
      line.text += part.slice(0, MAX_LINE_CHARS - line.text.length)
      line.length += part.length
    }
    yield complete
  }
  if (line.length > 0) yield [line]
}
