// Finding words in a text, and quoting from it.
import { literalPattern } from '#sdk/shared'

const blank = ({ length }: string): string => ' '.repeat(length)

/** A thin or unbreakable space, which may join the digits of a number. */
export const THIN_SPACE = '\u202F'

/**
 * With plain digits and signs for full-width ones, and without marks of emphasis. Each character keeps its position. A
 * Chinese comma must not become a plain one, or it would join two numbers.
 */
export function plain(text: string): string {
  return text
    .replaceAll(/[\uFF01-\uFF5E\uFFE1\uFFE5\u3000]/g, (wide) => (wide === '，' ? wide : wide.normalize('NFKC')))
    .replaceAll(/[\u00A0\u2009]/g, THIN_SPACE)
    .replaceAll(/\[\^\w{1,9}\]|[*`]/g, blank)
}

/** Blanks whatever the pattern matches. */
export function without(text: string, pattern: RegExp): string {
  return text.replaceAll(pattern, blank)
}

/** Matches the words whatever the spaces, the cell borders and the style of quotation marks, and never half a number. */
export function patternOf(words: string): RegExp {
  const letters = Array.from(plain(words).replaceAll(/[\s|]/g, ''))
  const body = letters.map((letter) => (/["'“”‘’]/.test(letter) ? `["'“”‘’]` : literalPattern(letter)))
  const before = /\d/.test(letters[0] ?? '') ? String.raw`(?<!\d[.,]?)` : ''
  const after = /\d/.test(letters.at(-1) ?? '') ? String.raw`(?![.,]?\d)` : ''
  return new RegExp(letters.length > 0 ? before + body.join('[\\s|]*') + after : '(?!)', 'gi')
}

export interface Span {
  start: number
  end: number
}

const WORD = /[\dA-Za-z]|\p{Cs}/u
const MAX_WORD_CHARS = 30

/** The span with so many characters on either side, widened so that it cuts no figure or word. An ellipsis shows a cut. */
export function excerpt(text: string, span: Span, margin: number, figures: Span[]): string {
  function edge(wanted: number, step: 1 | -1): number {
    let at = Math.min(Math.max(wanted, 0), text.length)
    const isInWord = (): boolean => WORD.test(text[at - 1] ?? '') && WORD.test(text[at] ?? '')
    while (isInWord() && Math.abs(at - wanted) < MAX_WORD_CHARS) at += step
    const cut = figures.find(({ start, end }) => start < at && at < end)
    return cut ? (step < 0 ? cut.start : cut.end) : at
  }
  const [start, end] = [edge(span.start - margin, -1), edge(span.end + margin, 1)]
  return `${start > 0 ? '…' : ''}${text.slice(start, end).trim()}${end < text.length ? '…' : ''}`.toWellFormed()
}
