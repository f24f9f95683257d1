/**
 * Translations by their English. `{{name}}` is a label's value, and `{{0}}` the first `${…}` of a template in the source.
 * A translation writes `{{>0}}` for a value that is itself a message. `English|key` holds for labels of that key alone.
 */
type Catalogue = Record<string, string>

export interface Translator {
  fill(english: string, values: Record<string, string | number>, key?: string): string
  /** Finds the catalogue's messages in finished text. The rest, such as a path or another program's words, stays. */
  translate(this: void, text: string): string
}

interface Pattern {
  english: string
  /** What stands before, between and after the values. */
  literals: string[]
}

/** Where one message may end and another begin. */
const BOUNDARY = /(\r?\n\s*|(?<=[.?]) +|[:;] +)/
/** Beyond this many parts it is a program's output, and the search would be slow. */
const MAX_PARTS = 60

/** A few words with no full stop may be another program's, so they count only as the whole text, or after "bridle: ". */
function isDistinct(english: string): boolean {
  return /[a-z}"')]\.( |$)/.test(english) || english.replaceAll(/[^a-z]/gi, '').length >= 16
}

function valuesIn(text: string, [first, ...rest]: string[]): string[] | undefined {
  if (!text.startsWith(first!) || !text.endsWith(rest.at(-1)!)) return undefined
  const values: string[] = []
  let from = first!.length
  for (const [index, literal] of rest.entries()) {
    const to = index === rest.length - 1 ? text.length - literal.length : text.indexOf(literal, from)
    if (to < from) return undefined
    values.push(text.slice(from, to))
    from = to + literal.length
  }
  return values
}

export function createTranslator(catalogue: Catalogue): Translator {
  const entries = new Map(Object.entries(catalogue))
  const patterns: Pattern[] = [...entries.keys()]
    .map((english) => ({ english, literals: english.split(/\{\{\d+\}\}/) }))
    .filter(({ literals }) => literals.length > 1)
    .sort((a, b) => b.literals.join('').length - a.literals.join('').length)

  function fill(english: string, values: Record<string, string | number>, key?: string): string {
    const template = entries.get(`${english}|${key}`) ?? entries.get(english) ?? english
    return template.replaceAll(/\{\{(>?)(\w+)\}\}/g, (whole, isMessage: string, name: string) => {
      const value = String(values[name] ?? whole)
      if (!isMessage) return value
      // An optional sentence brings its own space, which Chinese does without.
      const translated = translate(value.trimStart())
      return translated === value.trimStart() ? value : translated
    })
  }

  /** A plain value that spans a boundary has more likely swallowed the next message, so that is only the second try. */
  function recognise(text: string, candidates: Pattern[], isWhole: boolean, mayCross: boolean): string | undefined {
    if (entries.has(text) && (isWhole || isDistinct(text))) return entries.get(text)
    // A library's message gets a full stop where advice follows it.
    const unstopped = text.replace(/\.$/, '')
    if (entries.has(unstopped) && isDistinct(unstopped)) return `${entries.get(unstopped)}。`
    for (const { english, literals } of candidates) {
      const values = valuesIn(text, literals)
      if (!values || !(isWhole || isDistinct(english))) continue
      const crosses = (value: string, index: number): boolean =>
        BOUNDARY.test(value) && !literals[index]!.endsWith('\n') && !entries.get(english)!.includes(`{{>${index}}}`)
      if (mayCross ? literals[0] : !values.some(crosses)) return fill(english, Object.fromEntries(values.entries()))
    }
    return undefined
  }

  function translate(text: string): string {
    if (entries.size === 0 || entries.has(text)) return entries.get(text) ?? text
    const candidates = patterns.filter(({ literals }) => literals.every((literal) => text.includes(literal)))
    // Parts are at even indexes, with the boundaries between them.
    const pieces = text.split(BOUNDARY)
    if (pieces.length > MAX_PARTS * 2) pieces.push(pieces.splice(MAX_PARTS * 2).join(''))

    function messageAt(start: number): { found: string; end: number } | undefined {
      const ends = [...pieces.keys()].filter((end) => end >= start && end % 2 === 0)
      for (const mayCross of [false, true]) {
        for (const end of ends.reverse()) {
          const span = pieces.slice(start, end + 1).join('')
          const isOwnLine = start === 2 && pieces[0] === 'bridle' && (pieces[end + 1] ?? '\n').includes('\n')
          const found = recognise(span, candidates, span === text || isOwnLine, mayCross)
          if (found !== undefined) return { found, end }
        }
      }
      return undefined
    }

    let result = ''
    for (let start = 0; start < pieces.length; start += 2) {
      const { found = pieces[start]!, end = start } = messageAt(start) ?? {}
      const boundary = pieces[end + 1] ?? ''
      result += found + (boundary === ' ' && /[。？]$/.test(found) ? '' : boundary)
      start = end
    }
    return result
  }

  return { fill, translate }
}
