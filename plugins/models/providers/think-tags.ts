// A server without a parser for its model's reasoning leaves that in the text, between <think> and </think>.
const OPEN = '<think>'
const CLOSE = '</think>'

export interface Thought {
  reasoning: string
  text: string
}

/**
 * The reasoning that a whole text opens with, and the rest. Nothing where a tag may be only what the text is about.
 * `goesOn` says that the answer does not end with this text: it has calls, or was cut off.
 */
export function splitThought(whole: string, goesOn: boolean): Thought | undefined {
  const start = whole.trimStart()
  const isOpened = start.startsWith(OPEN)
  const inner = isOpened ? start.slice(OPEN.length) : whole
  const end = inner.indexOf(CLOSE)
  if (end < 0) return isOpened && (goesOn || !inner.startsWith(' ')) ? { reasoning: inner.trim(), text: '' } : undefined

  const [before, after] = [inner.slice(0, end), inner.slice(end + CLOSE.length)]
  const thought = { reasoning: before.trim(), text: after.trimStart() }
  if (isOpened) return thought
  // Some templates end the prompt with the opening tag, so that only the closing one comes.
  const hasOwnLine = /(^|\n)$/.test(before) && /^(\r?\n|$)/.test(after)
  const isInCode = (before.match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 1
  const isAlone = !whole.includes(OPEN) && !after.includes(CLOSE)
  return hasOwnLine && isAlone && !isInCode && (goesOn || thought.text) ? thought : undefined
}

export function inTags(reasoning: string): string {
  return `${OPEN}\n${reasoning}\n${CLOSE}\n\n`
}

/** Sorts a text into reasoning and answer as it streams. What may be the start of a tag is held back. */
export class ThoughtStream {
  private state: 'unknown' | 'before-reasoning' | 'reasoning' | 'before-text' | 'text' = 'unknown'
  private held = ''
  /** Whether the text opened with the tag. */
  isTagged = false

  add(piece: string): Thought {
    this.held += piece
    if (this.state === 'unknown') this.findOpening()
    this.skipSpace('before-reasoning', 'reasoning')
    const reasoning = this.state === 'reasoning' ? this.takeReasoning() : ''
    this.skipSpace('before-text', 'text')
    return { reasoning, text: this.state === 'text' ? this.take(this.held.length) : '' }
  }

  private findOpening(): void {
    const start = this.held.trimStart()
    this.isTagged = start.startsWith(OPEN)
    if (this.isTagged) {
      this.held = start.slice(OPEN.length)
      this.state = 'before-reasoning'
    } else if (!OPEN.startsWith(start)) this.state = 'text'
  }

  private skipSpace(from: typeof this.state, to: typeof this.state): void {
    if (this.state !== from) return
    this.held = this.held.trimStart()
    if (this.held) this.state = to
  }

  private takeReasoning(): string {
    const end = this.held.indexOf(CLOSE)
    if (end >= 0) {
      this.state = 'before-text'
      return this.take(end + CLOSE.length).slice(0, end)
    }
    const last = this.held.lastIndexOf('<')
    return this.take(last >= 0 && CLOSE.startsWith(this.held.slice(last)) ? last : this.held.length)
  }

  private take(length: number): string {
    const taken = this.held.slice(0, length)
    this.held = this.held.slice(length)
    return taken
  }
}
