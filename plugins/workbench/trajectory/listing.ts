import { oneLine } from '#sdk/shared'
import type { Wording } from '#sdk/shared/labels'
import type { ListQuery, Row } from './contract.ts'
import { titleOf } from './messages.ts'
import type { Entry, Outline } from './outline.ts'
import { durationOf } from './timeline.ts'

const LINE_CHARS = 240
const CHARS_BEFORE_MATCH = 16

export interface Listed {
  entry: Entry
  outline: Outline
  depth: number
}

/** The rows of a session and its open children that hold every word of a search. */
export class Listing {
  private readonly words: RegExp[]
  /** How many of an entry's texts had been searched, and whether they matched. */
  private readonly searched = new WeakMap<Entry, { texts: number; matched: boolean }>()

  constructor(
    private readonly query: ListQuery,
    private readonly wording: Wording,
    /** Nothing for a child that is deleted, or was not imported. */
    private readonly childOutline: (sessionId: string) => Outline | undefined,
  ) {
    // No word boundaries: Chinese has none.
    this.words = (query.search.match(/\S+/g) ?? []).map((word) => new RegExp(RegExp.escape(word), 'i'))
  }

  of(root: Outline): Listed[] {
    const listed: Listed[] = []
    const seen = new Set<Outline>()
    const walk = (outline: Outline, depth: number): void => {
      seen.add(outline)
      for (const entry of outline.entries) {
        const before = listed.push({ entry, outline, depth })
        const child = entry.kind === 'child' && this.isOpen(entry) && this.childOutline(entry.name)
        if (child && !seen.has(child)) walk(child, depth + 1)
        if (listed.length === before && !this.matches(entry)) listed.pop()
      }
    }
    walk(root, 0)
    return listed
  }

  toRow({ entry, outline, depth }: Listed, now: number): Row {
    const { kind, seq, name, step, nested, span } = entry
    const state = span && span.end === undefined ? 'running' : entry.state
    const row = { sessionId: outline.session.id, seq, kind, name, step, depth, nested, state }
    if (kind !== 'child')
      return { ...row, text: this.excerpt(this.textsOf(entry)), durationMs: span && durationOf(span, now) }

    const child = this.childOutline(name)
    const text = this.excerpt([child?.title ?? ''])
    const working = child?.turns.some(({ end }) => end === undefined)
    const link = child && { sessionId: name, open: this.isOpen(entry) }
    return { ...row, name: '', text, state: working ? 'running' : undefined, child: link }
  }

  private isOpen({ name }: Entry): boolean {
    return this.words.length > 0 || this.query.opened.includes(name)
  }

  private matches(entry: Entry): boolean {
    if (this.words.length === 0) return true
    const known = this.searched.get(entry)
    if (known?.texts === entry.texts.length) return known.matched
    const texts = [this.wording(() => titleOf(entry)), entry.kind, ...this.textsOf(entry)]
    const matched = this.words.every((word) => texts.some((text) => word.test(text)))
    this.searched.set(entry, { texts: entry.texts.length, matched })
    return matched
  }

  private textsOf({ texts }: Entry): string[] {
    return texts.map((text) => (typeof text === 'string' ? text : this.wording(text)))
  }

  private excerpt(texts: string[]): string {
    for (const word of this.words) {
      const text = texts.find((each) => word.test(each))
      const from = text ? Math.max(text.search(word) - CHARS_BEFORE_MATCH, 0) : 0
      if (text) return (from > 0 ? '…' : '') + oneLine(text.slice(from), LINE_CHARS)
    }
    return oneLine(texts[0] ?? '', LINE_CHARS)
  }
}
