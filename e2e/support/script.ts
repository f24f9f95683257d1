// Shorthand for scripted replies.
import type { RawReply, StreamedReply } from './scripted-model.ts'

export function calling(name: string, args: object, more: StreamedReply = {}): StreamedReply {
  return { calls: [{ name, args }], ...more }
}

export function failing(status: number, message: string): RawReply {
  return { status, body: { error: { message } } }
}

export const TOO_LONG = failing(
  400,
  "This model's maximum context length is 8192 tokens. Please reduce the length of the messages.",
)

/** A promise for an answer that is never finished. */
export const FOREVER = new Promise<never>(() => {})
