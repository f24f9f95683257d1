// Cuts a line of PowerShell into words and marks, as PowerShell does for the arguments of a command.
import { UNKNOWN_TEXT } from '#sdk/shared'

interface Place {
  start: number
  end: number
}

interface Word extends Place {
  kind: 'word'
  /** What a command would be given. */
  text: string
  /** As it was typed. */
  source: string
  /** PowerShell may read it in another way, or run something to find its value. */
  unsure: boolean
  /** The code of each `$(…)` in it. */
  inner: Token[][]
}

export type Token =
  | Word
  /** A line's end is `;` too. */
  | (Place & { kind: ';' | '|' | '&&' | '||' | '&' | ',' })
  /** `to` is a redirection to the next word, and `merge` is one such as `2>&1`. */
  | (Place & { kind: 'to' | 'merge' })
  /** What stands in brackets of any kind. */
  | (Place & { kind: 'group'; tokens: Token[] })
  /** Something that is not understood. */
  | (Place & { kind: 'stray' })

export type Variables = (name: string) => string | undefined

const MAX_DEPTH = 32
const SINGLE = /['‘’‚‛]/
const DOUBLE = /["“”„]/
const ENDS_WORD = /[\s\u0085;|&,(){}]/
const SKIPPED = /[ \t]+|`\r?\n|#[^\r\n]*|<#[^]*?#>/y
const MARK = /&&|\|\||[;|&,]|\r\n?|\n/y
const MERGE = /[2-6*]>&1/y
const REDIRECTION = /[1-6*]?>>?/y
const OPENING = /[$@]?\(|@?\{/y
const HERE_TEXT = /@(['"])[ \t]*\r?\n(?:([^]*?)\r?\n)??\1@/y
const VARIABLE = /\$(?:\{([^}`]*)\}|((?:\w+:)?[\p{L}\p{Nd}_?]+|[$^]))/uy
/** A splat, the end of parsing, a variable's member, or a character after which PowerShell starts another argument. */
const STARTS_ODDLY = /^([@\]]|--%$|\.['"‘’‚‛“”„$]|\$(\{[^}]*\}|[\p{L}\p{Nd}_?:]+)[.[=]|\$.*::)/u
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

export function tokensOf(line: string, variables: Variables): Token[] {
  let at = 0

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at
    const found = pattern.exec(line)
    if (found) at += found[0].length
    return found
  }

  function readUntil(closing: string | undefined, depth: number): Token[] {
    const tokens: Token[] = []
    while (at < line.length && depth <= MAX_DEPTH) {
      if (take(SKIPPED)) continue
      if (line[at] === closing) return (at++, tokens)
      tokens.push(readToken(depth))
    }
    return closing ? [...tokens, { kind: 'stray', start: at, end: at }] : tokens
  }

  function readToken(depth: number): Token {
    const start = at
    if (take(MERGE)) return { kind: 'merge', start, end: at }
    if (take(REDIRECTION)) return { kind: 'to', start, end: at }
    const mark = take(MARK)?.[0]
    if (mark) return { kind: /[\r\n]/.test(mark) ? ';' : (mark as ';'), start, end: at }
    const opening = take(OPENING)?.[0]
    if (opening)
      return { kind: 'group', tokens: readUntil(opening.endsWith('(') ? ')' : '}', depth + 1), start, end: at }
    return ENDS_WORD.test(line[at]!) ? { kind: 'stray', start, end: ++at } : readWord(depth)
  }

  function readWord(depth: number): Word {
    const word: Word = { kind: 'word', text: '', source: '', unsure: false, inner: [], start: at, end: at }
    const here = take(HERE_TEXT)
    const startsQuoted = Boolean(here) || SINGLE.test(line[at]!) || DOUBLE.test(line[at]!)
    if (here) addHereText(word, here[1] === '"', here[2] ?? '')
    else if (startsQuoted) readQuoted(word, depth)
    else readBare(word, depth)
    word.end = at
    word.source = line.slice(word.start, at)
    // What touches a quoted text would reach one of its members, or start another argument.
    word.unsure ||= startsQuoted
      ? at < line.length && !/[ \t\r\n;|&,)}]/.test(line[at]!)
      : STARTS_ODDLY.test(word.source) || /[({]/.test(line[at] ?? '')
    return word
  }

  function addHereText(word: Word, expands: boolean, text: string): void {
    const isPlain = !expands || !/[$`]/.test(text)
    word.text = isPlain ? text : UNKNOWN_TEXT
    // A typographic quote can end it early.
    word.unsure = /^[‘’‚‛“”„]@|\r['"]@/m.test(text) || (expands && text.includes('$('))
    if (expands && text.includes('$(')) word.inner.push([{ kind: 'stray', start: at, end: at }])
  }

  function readBare(word: Word, depth: number): void {
    while (at < line.length && !ENDS_WORD.test(line[at]!)) {
      const char = line[at]!
      if (SINGLE.test(char) || DOUBLE.test(char)) readQuoted(word, depth)
      else {
        word.unsure ||= /[<>`\p{Cc}]/u.test(char)
        readExpanding(word, depth)
      }
    }
  }

  function readQuoted(word: Word, depth: number): void {
    const quote = SINGLE.test(line[at++]!) ? SINGLE : DOUBLE
    while (at < line.length) {
      if (!quote.test(line[at]!)) {
        if (quote === DOUBLE) readExpanding(word, depth)
        else word.text += line[at++]
      } else if (quote.test(line[++at] ?? '')) word.text += line[at++]
      else return
    }
    word.unsure = true
  }

  /** One character, escape, variable or `$(…)`. */
  function readExpanding(word: Word, depth: number): void {
    const variable = take(VARIABLE)
    if (variable) {
      const name = variable[1] ?? variable[2]!
      word.text += variables(name) ?? UNKNOWN_TEXT
      // `${C:\a}` is the content of a file.
      word.unsure ||= !/^(env:)?[^:]*$/i.test(name) || line[at] === ':'
    } else if (take(/\$\(/y)) {
      word.inner.push(readUntil(')', depth + 1))
      word.text += UNKNOWN_TEXT
      word.unsure = true
    } else if (line[at] === '`') {
      const escaped = line[at + 1] ?? ''
      word.text += /^[0eu]?$/.test(escaped) ? UNKNOWN_TEXT : (ESCAPES[escaped] ?? escaped)
      at = Math.min(at + 2, line.length)
    } else {
      word.unsure ||= line.startsWith('${', at)
      word.text += line[at++]
    }
  }

  return readUntil(undefined, 0)
}

/** The runs of tokens between marks of these kinds. A line's end after `|`, `&&` or `||` ends nothing. */
export function splitAt(tokens: Token[], kinds: Token['kind'][]): Token[][] {
  const parts: Token[][] = [[]]
  let awaitsMore = false
  for (const token of tokens) {
    if (token.kind === ';' && awaitsMore) continue
    awaitsMore = ['|', '&&', '||', ','].includes(token.kind)
    if (kinds.includes(token.kind)) parts.push([])
    else parts.at(-1)!.push(token)
  }
  return parts
}
