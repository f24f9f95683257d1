import { randomUUID } from 'node:crypto'
import { quoteFor } from '#sdk/shared'

/** A word for a POSIX shell that stands for exactly this text. */
export const quote = quoteFor('bash')

/** A separator that a script prints between the parts of its output, and that no file holds by chance. */
export class Mark {
  private readonly id = randomUUID()
  private readonly bytes = Buffer.from(`\x1e${this.id}`)
  /** The command that prints it. */
  readonly print = String.raw`printf '\036%s' ${this.id}`

  /** Takes a stream's chunks, and passes on their bytes with the number of marks before them. Each mark starts an empty piece. */
  splitter(onPiece: (piece: Buffer, section: number) => void): (chunk: Buffer) => void {
    const { bytes } = this
    let held: Buffer = Buffer.alloc(0)
    let section = 0
    return (chunk) => {
      let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk
      for (let at = rest.indexOf(bytes); at >= 0; at = rest.indexOf(bytes)) {
        if (at > 0) onPiece(rest.subarray(0, at), section)
        onPiece(Buffer.alloc(0), ++section)
        rest = rest.subarray(at + bytes.length)
      }
      const last = rest.lastIndexOf(bytes[0]!)
      const begun = last >= 0 && rest.subarray(last).equals(bytes.subarray(0, rest.length - last))
      held = rest.subarray(begun ? last : rest.length)
      if (rest.length > held.length) onPiece(rest.subarray(0, rest.length - held.length), section)
    }
  }
}
