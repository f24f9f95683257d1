import { PassThrough, type Readable } from 'node:stream'

interface Relay {
  text: AsyncIterable<string>
  /** Takes what is left in the pipe, however slow the reader is. */
  drain(): Promise<unknown>
  close(): void
}

/** A pipe's text, as a stream that can be ended while some stray process still holds the pipe. */
export function relay(pipe: Readable, encoding: BufferEncoding = 'utf8'): Relay {
  const text = new PassThrough({ encoding })
  const closed = new Promise((resolve) => pipe.on('error', resolve).on('close', resolve))
  let draining = false
  pipe.on('data', (chunk: Buffer) => {
    if (!text.destroyed && !text.write(chunk) && !draining) pipe.pause()
  })
  text.on('drain', () => pipe.resume()).on('close', () => pipe.resume())
  return {
    text,
    drain() {
      draining = true
      pipe.resume()
      return closed
    },
    close() {
      pipe.destroy()
      text.end()
    },
  }
}
