import type { FsActor, FsTarget } from '#sdk'

/** A larger file is not remembered. */
export const MAX_KNOWN_BYTES = 1024 * 1024
const MAX_TOTAL_CHARS = 8 * MAX_KNOWN_BYTES

export interface KnownText {
  text: string
  version: string
}

/** What the latest files held when each session last read or wrote them, so that it can be told what has changed. */
export class KnownTexts {
  private readonly texts = new Map<string, KnownText>()
  private chars = 0

  get(target: FsTarget, actor: FsActor): KnownText | undefined {
    return this.texts.get(keyOf(target, actor))
  }

  set(target: FsTarget, actor: FsActor, known: KnownText | undefined): void {
    const key = keyOf(target, actor)
    this.forget(key)
    if (!known || known.text.length > MAX_KNOWN_BYTES) return
    this.texts.set(key, known)
    this.chars += known.text.length
    for (const oldest of this.texts.keys()) {
      if (this.chars <= MAX_TOTAL_CHARS) break
      this.forget(oldest)
    }
  }

  private forget(key: string): void {
    this.chars -= this.texts.get(key)?.text.length ?? 0
    this.texts.delete(key)
  }
}

function keyOf({ targetKey }: FsTarget, { agent }: FsActor): string {
  return `${agent.id}:${targetKey}`
}
