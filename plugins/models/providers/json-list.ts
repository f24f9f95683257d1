import type { PostBody } from '#sdk'

type Parts = Exclude<PostBody, string>

/** Text of this length is kept as bytes, which a request sends without measuring or copying them. */
const SEALED_CHARS = 32 * 1024

/** The items of a JSON array that only grows, with commas between them. */
export class JsonList {
  private readonly sealed: Parts = []
  private open = ''
  /** It is kept apart, so that a request can mark it. */
  last?: PostBody

  add(item: PostBody): void {
    for (const part of this.last === undefined ? [] : [this.last, ','].flat()) {
      if (typeof part === 'string') this.open += part
      if (typeof part !== 'string' || this.open.length >= SEALED_CHARS) this.seal()
      if (typeof part !== 'string') this.sealed.push(part)
    }
    this.last = item
  }

  /** All but the last, each with its comma. */
  earlier(): Parts {
    return [...this.sealed, this.open]
  }

  private seal(): void {
    this.sealed.push(Buffer.from(this.open))
    this.open = ''
  }
}
