import { unescape as percentDecoded } from 'node:querystring'
import type { SecretMask } from '#sdk'
import type { Secret } from './values.ts'

/** A word such as `postgres` is a password in one place and ordinary text in a hundred others. */
const ORDINARY = /^(.{0,7}|[a-z]{0,15}|[A-Z][a-z]{0,14}|[A-Z]{0,15}|[a-z]{1,12}([-_ ][a-z]{1,12}){1,2})$/
/** Of a longer secret, this much gives it away even if a tool has cut off the rest. */
const TELLING_START = 24
const TOKEN_CHARACTERS = String.raw`[\w+/=.-]*`

const escaped = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`)

/** The secrets that are known, each with a placeholder of its own. One is never forgotten. */
export class KnownSecrets implements SecretMask {
  private readonly placeholders = new Map<string, string>()
  private readonly patterns = new Map<string, string>()
  private ordered: [pattern: string, placeholder: string][] = []
  private compiled?: RegExp

  add({ name, value }: Secret): void {
    if (!this.placeholders.has(value)) this.placeholders.set(value, this.newPlaceholder(name))
    const placeholder = this.placeholders.get(value)!
    const escapedForms = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())]
    const spellings = new Set([value, ...escapedForms, percentDecoded(value)])
    for (const pattern of [...spellings].flatMap((spelling) => patternsOf(name, spelling, ORDINARY.test(value)))) {
      if (this.patterns.has(pattern)) continue
      this.patterns.set(pattern, placeholder)
      this.compiled = undefined
    }
  }

  /** Whether this is a known secret, and no word that turns up anywhere. */
  isTelling(value: string): boolean {
    return this.placeholders.has(value) && !ORDINARY.test(value)
  }

  /** The first of its placeholders in a text. */
  placeholderIn(text: string): string | undefined {
    if (!text.includes('[secret:')) return undefined
    return [...this.placeholders.values()].find((placeholder) => text.includes(placeholder))
  }

  readonly apply = (text: string): string => {
    if (this.patterns.size === 0) return text
    return text.replaceAll(this.pattern(), (...match: unknown[]) => {
      const index = match.findIndex((group, at) => at > 0 && group !== undefined)
      return this.ordered[index - 1]![1]
    })
  }

  /** A secret lies within one line. */
  readonly unfinished = (text: string): number =>
    this.patterns.size === 0 ? 0 : text.length - Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) - 1

  /** Longer ones first, as one secret may begin with another. */
  private pattern(): RegExp {
    if (this.compiled) return this.compiled
    this.ordered = [...this.patterns].toSorted(([a], [b]) => b.length - a.length)
    return (this.compiled = new RegExp(this.ordered.map(([pattern]) => `(${pattern})`).join('|'), 'g'))
  }

  private newPlaceholder(name: string): string {
    const taken = new Set(this.placeholders.values())
    let placeholder = `[secret:${name}]`
    for (let count = 2; taken.has(placeholder); count++) placeholder = `[secret:${name}:${count}]`
    return placeholder
  }
}

function patternsOf(name: string, spelling: string, isOrdinary: boolean): string[] {
  const whole = escaped(spelling)
  if (isOrdinary) {
    const afterName = String.raw`\b${escaped(name)}["']?[ \t]{0,9}[=:： ][ \t]{0,9}["']?`
    return [
      String.raw`${whole}(?<=${afterName}${whole})(?!\w)`,
      String.raw`${whole}(?=@)(?<=://[^\s/:@]{0,256}:${whole})`,
    ]
  }
  if (/^\d+$/.test(spelling)) return [String.raw`(?<!\d)${whole}(?!\d)`]
  // Every JSON Web Token starts alike.
  const start = spelling.slice(
    0,
    TELLING_START + (spelling.startsWith('eyJ') ? spelling.indexOf('.') + TELLING_START : 0),
  )
  return start === spelling || !/^[\w+/=.-]+$/.test(start) ? [whole] : [whole, escaped(start) + TOKEN_CHARACTERS]
}
