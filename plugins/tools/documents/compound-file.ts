// The container of xls and doc files.
import { read } from 'cfb'
import { bufferOf } from './formats.ts'

/** Gives the streams at the top of the file by name. Those of embedded files lie deeper. */
export function streamsOf(bytes: Uint8Array): (name: string) => Buffer | undefined {
  const { FullPaths, FileIndex } = read(bufferOf(bytes), { type: 'buffer' })
  return (name) => {
    const index = FullPaths.findIndex((path) => path.slice(FullPaths[0]!.length).toLowerCase() === name.toLowerCase())
    const content = FileIndex[index]?.content
    return content && (content instanceof Uint8Array ? bufferOf(content) : Buffer.from(content))
  }
}
