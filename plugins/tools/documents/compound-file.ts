// The container of xls and doc files.
import { read } from 'cfb'
import { bufferOf } from './formats.ts'

/** By the kind of record. */
const SIGNATURES: Record<number, string> = { 0x1d: 'ffd8ff', 0x1e: '89504e' }

/** Gives the streams at the top of the file by name. Those of embedded files lie deeper. */
export function streamsOf(bytes: Uint8Array): (name: string) => Buffer | undefined {
  const { FullPaths, FileIndex } = read(bufferOf(bytes), { type: 'buffer' })
  return (name) => {
    const index = FullPaths.findIndex((path) => path.slice(FullPaths[0]!.length).toLowerCase() === name.toLowerCase())
    const content = FileIndex[index]?.content
    return content && (content instanceof Uint8Array ? bufferOf(content) : Buffer.from(content))
  }
}

/** The PNGs and JPEGs among the drawings of a stream. Each follows the head of its record, and one or two hashes. */
export function picturesAmong(stream: Buffer): Buffer[] {
  const pictures: Buffer[] = []
  for (let at = stream.indexOf(0xf0, 3); at >= 0; at = stream.indexOf(0xf0, at + 1)) {
    const signature = SIGNATURES[stream[at - 1]!]
    const start = [at + 22, at + 38].find((each) => signature && stream.toString('hex', each, each + 3) === signature)
    if (start === undefined) continue
    const end = Math.max(at + 5 + stream.readUInt32LE(at + 1), start)
    pictures.push(stream.subarray(start, end))
    at = end
  }
  return pictures
}
