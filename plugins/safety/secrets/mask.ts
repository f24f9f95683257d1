import { unescape as percentDecoded } from 'node:querystring'
import type { SecretMask } from '#sdk'
import { literalPattern } from '#sdk/shared'
import { replaceEncoded, SecretPieces } from './encoded.ts'
import { openKeyIn, type Secret, secretsByShape } from './values.ts'

/** A word such as `postgres` is a password in one place and ordinary text in a hundred others. */
const ORDINARY = /^(.{0,7}|[a-z]{0,15}|[A-Z][a-z]{0,14}|[A-Z]{0,15}|[a-z]{1,12}([-_ .][a-z]{1,12}){1,2})$/
/** Of those, what turns up nowhere by chance: a few words in a row, a long word, or letters with digits or signs. */
const RARE = /^(?=.*[a-z])(?=.*[^a-z]).{5,}$|^[a-z]{12,}$/i
/** What people write where no real password is needed. */
const STOCK =
  /^(my|your|our|the|an?|some|not|no|so|very|super|top|change|replace|me|this|it|here|in|secure|secret|pass|word|phrase|api|access|auth|jwt|session|key|token|app|db|dev|elopment|local|test|ing|prod|uction|example|sample|dummy|fake|default|placeholder|admin|istrator|root|user|postgres|mysql|redis|elasticsearch|keyboard|cat|host|guest|true|false|null|none|undefined|empty|required|string|todo|x|[\d_ -])+$/i
const MIN_WEAK_LENGTH = 4
const MIN_LONG_LENGTH = 10
/** Of a longer secret, this much gives it away even if a tool has cut off the rest. */
const TELLING_START = 16
const TOKEN_CHARACTERS = String.raw`[\w+/=.-]*`

const ENTITIES: Partial<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' }
/** A Docker login in a Kubernetes secret is base64 within base64. */
const MAX_LAYERS = 2

/** Most words decode to noise, which need not be searched. */
const READABLE = /^[ -~]+\n?$|(?:[ -~]|[\xc2-\xf4][\x80-\xbf]{1,3}){8}/

const eitherCase = (hex: string): string => hex.replaceAll(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)

/** Matches a text as it is, and as an address, JSON, HTML or a shell would escape it. */
function anyEscaping(text: string): string {
  return text.replaceAll(/[^\w-]/gu, (character) => {
    if (character === '.') return literalPattern(character)
    const code = character.codePointAt(0)!
    const units = Buffer.from(character, 'utf16le').swap16().toString('hex')
    const forms = [
      String.raw`\\{0,3}${literalPattern(character)}`,
      eitherCase(Buffer.from(character).toString('hex').replaceAll(/../g, '%$&')),
      eitherCase(units.replaceAll(/..../g, String.raw`\\u$&`)),
      `&(?:${ENTITIES[character] ?? ''}|#0?${code}|#x${eitherCase(code.toString(16))});`,
      ...(character === ' ' ? [String.raw`\+`] : []),
    ]
    return `(?:${forms.join('|')})`
  })
}

/** A Kubernetes secret or a registry's login is stored in base64, and commands print it decoded. */
function base64Decoded(value: string): string[] {
  const text = Buffer.from(value, 'base64').toString('latin1')
  return /^[ -~]{8,}\n?$/.test(text) && btoa(text) === value ? [text.trim()] : []
}

interface Spelling {
  /** A part that no escaping changes. Looking for it is much quicker than matching. */
  anchor: string
  length: number
  pattern: string
  placeholder: string
}

/** The secrets that are known, each with a placeholder of its own. One is never forgotten. */
export class KnownSecrets implements SecretMask {
  /** Passwords that may be ordinary words. Whoever knows that one is not adds it again, with `isRare`. */
  readonly weak: Secret[] = []
  private readonly placeholders = new Map<string, string>()
  private readonly spellings: Spelling[] = []
  /** How many placeholders have each name. */
  private readonly counts = new Map<string, number>()
  private readonly added = new Map<string, Secret>()
  private readonly pieces = new SecretPieces()

  add(secret: Secret): void {
    const { name, value, isPassword, isRare } = secret
    const isCommon = (text: string): boolean =>
      !isRare && ORDINARY.test(text) && !(isPassword && RARE.test(text) && !STOCK.test(text))
    const key = isCommon(value) ? `${name}=${value}` : value
    if (this.added.has(key)) return
    this.added.set(key, secret)
    if (isPassword && isCommon(value) && value.length >= MIN_WEAK_LENGTH && (/\d/.test(value) || !STOCK.test(value)))
      this.weak.push(secret)
    if (!this.placeholders.has(value)) this.placeholders.set(value, this.newPlaceholder(name))
    const placeholder = this.placeholders.get(value)!
    for (const spelling of new Set([value, percentDecoded(value), ...base64Decoded(value)])) {
      const isOrdinary = isCommon(value) || isCommon(spelling)
      if (!isOrdinary) this.pieces.add(spelling, placeholder)
      const parts = spelling.slice(0, TELLING_START).split(/[^\w.-]/)
      const anchor = parts.reduce((longest, part) => (part.length > longest.length ? part : longest))
      for (const pattern of patternsOf(name, spelling, isOrdinary))
        this.spellings.push({ anchor, length: spelling.length, pattern, placeholder })
    }
  }

  /** Whether this is a known secret, and no word that turns up anywhere. */
  isTelling(value: string): boolean {
    return this.placeholders.has(value) && !ORDINARY.test(value)
  }

  occursIn(text: string): boolean {
    return this.firstIn(text) !== undefined
  }

  /** Those that `apply` would replace. */
  allIn(text: string): Secret[] {
    const shown = this.apply(text)
    return [...this.added.values()].filter(({ value }) => shown.includes(this.placeholders.get(value)!))
  }

  placeholderIn(text: string): string | undefined {
    if (!text.includes('[secret:')) return undefined
    return [...this.placeholders.values()].find((placeholder) => text.includes(placeholder))
  }

  readonly apply = (text: string): string => {
    for (const secret of secretsByShape(text)) this.add(secret)
    if (this.spellings.length === 0) return text
    return replaceEncoded(this.replacePlain(text, String), (bytes) => this.hiddenIn(bytes, 1))
  }

  readonly applyToLong = (text: string): string => this.replacePlain(text, String, MIN_LONG_LENGTH)

  /** A secret lies within one line, but a private key is only known by its first. */
  readonly unfinished = (text: string): number => {
    const lastLine = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1
    return text.length - (openKeyIn(text) ?? (this.spellings.length === 0 ? text.length : lastLine))
  }

  /** Longer ones first, as one secret may begin with another. */
  private replacePlain(text: string, replace: (placeholder: string) => string, minLength = 0): string {
    const likely = this.spellings
      .filter(({ anchor, length }) => length >= minLength && text.includes(anchor))
      .sort((a, b) => b.length - a.length || b.pattern.length - a.pattern.length)
    if (likely.length === 0) return text
    return text.replaceAll(new RegExp(likely.map(({ pattern }) => `(${pattern})`).join('|'), 'g'), (_, ...groups) =>
      replace(likely[groups.findIndex((group) => group !== undefined)]!.placeholder),
    )
  }

  private firstIn(text: string): string | undefined {
    let first: string | undefined
    this.replacePlain(text, (placeholder) => (first ??= placeholder))
    return first
  }

  /** An ordinary word counts where it is all of the data, or the password of `user:password`. */
  private hiddenIn(bytes: string, layer: number): string | undefined {
    const atEdge = this.pieces.placeholderAtEdgeOf(bytes)
    if (atEdge || !READABLE.test(bytes)) return atEdge
    const text = Buffer.from(bytes, 'latin1').toString()
    let found = this.firstIn(text) ?? this.placeholders.get(text.slice(text.indexOf(':') + 1).trimEnd())
    if (layer < MAX_LAYERS) replaceEncoded(text, (inner) => (found ??= this.hiddenIn(inner, layer + 1)))
    return found
  }

  private newPlaceholder(name: string): string {
    const count = (this.counts.get(name) ?? 0) + 1
    this.counts.set(name, count)
    return count === 1 ? `[secret:${name}]` : `[secret:${name}:${count}]`
  }
}

function patternsOf(name: string, spelling: string, isOrdinary: boolean): string[] {
  const whole = anyEscaping(spelling)
  if (isOrdinary) {
    const afterName = String.raw`\b${literalPattern(name)}["']?[ \t]{0,9}[=:\uff1a ][ \t]{0,9}["']?`
    return [
      String.raw`${whole}(?<=${afterName}${whole})(?!\w)`,
      String.raw`${whole}(?=@)(?<=://[^\s/:@]{0,256}:${whole})`,
      String.raw`${whole}(?=@(?:tcp|unix)\()`,
    ]
  }
  if (ORDINARY.test(spelling)) return [String.raw`(?<![a-zA-Z\d])${whole}(?![a-zA-Z\d])`]
  if (/^\d+$/.test(spelling)) return [String.raw`(?<!\d)${whole}(?!\d)`]
  // Every JSON Web Token starts alike.
  const start = spelling.slice(
    0,
    TELLING_START + (spelling.startsWith('eyJ') ? spelling.indexOf('.') + TELLING_START : 0),
  )
  return start === spelling || !/^[\w+/=.-]+$/.test(start) ? [whole] : [whole, literalPattern(start) + TOKEN_CHARACTERS]
}
