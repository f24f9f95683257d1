// Finds formulas before Markdown is parsed, and masks them, so that no `_`, `*`, `|` or line of theirs is read as markup.

export interface Tex {
  /** With its delimiters. */
  source: string
  tex: string
  display: boolean
}

const MAX_FORMULA_CHARS = 10_000
/** A lone `$` is often a price, so the text after it is not kept waiting for long. */
const MAX_AWAITED_CHARS = 300

/** The start of a fence, code, an address, a formula or an escape. */
const MARK =
  /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?<fence>`{3,}(?!.*`)|~{3,})|(?<ticks>`+)|<code>[^<]*|https?:\/\/[!-_a-~]+|(?<opener>\$+|\\[([]|\\begin\{[a-zA-Z]+\*?\})|\\./gm
/** What a formula can hold. It stops at whatever ends one or begins another. */
const BODIES: Record<string, RegExp> = {
  $: /(?:\\[^]|[^\\$`])*/y,
  $$: /(?:\\[^]|\$(?!\$|$)|[^\\$`])*/y,
  '\\(': /(?:\\[^()]|[^\\`])*/y,
  '\\[': /(?:\\[^[\]]|[^\\`])*/y,
}
const ENVIRONMENT_BODY = /[^`$]*/y
const CLOSERS: Record<string, string> = { $: '$', $$: '$$', '\\(': '\\)', '\\[': '\\]' }

const TEX_COMMAND = /\\[a-z]|[_^]\{/i
const TEX_SIGN = /\\[a-zA-Z{|,;%$]|[=^]|_[{\\]|(?<![a-zA-Z]{2})_\w/
const PROSE = /[a-z]{3}[,.:;]?\s+[a-z]{2}|[a-z]{2}[,.:;]?\s+[a-z]{3}|\d\s+[a-z]{3,}\s|["\p{sc=Han}，。、；]|\*\*/iu
/** The source between two characters that Unicode keeps for a program's own use, with its ASCII moved to private use. */
const MASKED = /\uFDD0([^\uFDD0\uFDD1]+)\uFDD1/g
const ASCII_SHIFT = 0xef00
/** No unfinished markup is longer. */
const TAIL_CHARS = 600
/** At the very end: the start of a fence's or an environment's line, the start of an image, or a backslash. */
const UNFINISHED_MARKUP =
  /(?<=^|\n)[ \t>]*(?:`{1,2}|~{1,2}|(?:`{3,}|~{3,})\w*|\\[a-z]{0,5}|\\begin\{[\w*]*)?$|!(?:\[[^\]\n]{0,200}(?:\](?:\([^)\n]{0,300})?)?)?$|\\$/

/** TeX would drop the rest of the line. Only a `%` that stands apart from a number, before a later line, is a comment. */
export function withPercentSigns(tex: string): string {
  return tex.replaceAll(/\\[^]|(?<=[^\d\s]\s+|[{}](?=%\n)|^)%.*\n|%/g, (found) => (found === '%' ? '\\%' : found))
}

function isProse(body: string): boolean {
  return !TEX_SIGN.test(body) && PROSE.test(body)
}

/** Whether what lies between two single dollars is a formula, and not the text between two prices or variables. */
function isBetweenDollars(before: string, body: string, after: string): boolean {
  // As in `$HOME\bin;$PATH`.
  if (/^[\w{]/.test(after) && /^\w.*[\s;/\\]$/s.test(body)) return false
  if (TEX_COMMAND.test(body) || /^[\^_]\S*$/.test(body)) return true
  if (/\w$/.test(before) || /^[)\]@?#/,.:;]|^\(['"]|^\s*\| |\]\(/.test(body)) return false
  if (/^\s|\s$/.test(body)) {
    const padded = /^\s.*\s$/.test(body) && !/^\s?\d/.test(after)
    return padded && (TEX_SIGN.test(body) || /^(?!.*[a-z]{3})(?=.*[a-z]).*[\w)\]'|!]\s+$/i.test(body))
  }
  if (/^\d.*\|/.test(body) && !/[a-z]/i.test(body)) return false
  if (/^[\w{]/.test(after)) return /^(th|st|nd|rd|s)\b/.test(after) && /^[a-z]$/i.test(body)
  return !(/^[(@?#*$]/.test(after) && /^\(.*\)$|[/:,;=.-]$/.test(body))
}

/** Whether it is one formula over several lines, and not the text between two items or rows. */
function isWrapped(body: string): boolean {
  return TEX_COMMAND.test(body) && !/\n\s*([-*|#]|\d+\.) /.test(body)
}

interface Reading {
  /** Where the formula ends, if it is one. */
  end?: number
  /** More text could still make it one, or undo it. */
  undecided?: boolean
}

function readFormula(text: string, start: number, opener: string): Reading {
  const closer = opener.startsWith('\\begin') ? opener.replace('begin', 'end') : CLOSERS[opener]
  if (!closer) return {}
  const before = text.slice(Math.max(0, start - 40), start)
  const opensLine = /(^|\n)[ \t>]*(([-*+]|\d+[.)]) +)?$/.test(before)
  const isEnvironment = !(opener in BODIES)
  if (isEnvironment && !opensLine) return {}

  const rest = text.slice(start + opener.length, start + MAX_FORMULA_CHARS)
  const pattern = BODIES[opener] ?? ENVIRONMENT_BODY
  pattern.lastIndex = 0
  const held = pattern.exec(rest)![0]
  const body = isEnvironment ? held.split(closer, 1)[0]! : held
  const mayHaveBlankLines = opensLine && opener !== '\\('
  if (isProse(body) || (!mayHaveBlankLines && /\n\s*\n/.test(body))) return {}
  if (opener === '$' && /\n[^]/.test(body) && !isWrapped(body)) return {}

  const bodyEnd = start + opener.length + body.length
  if (!text.startsWith(closer, bodyEnd)) {
    const reachesEnd = text.length - bodyEnd < closer.length || (text.length - bodyEnd === 1 && text.endsWith('\\'))
    return { undecided: reachesEnd && (opener !== '$' || body.length < MAX_AWAITED_CHARS) }
  }
  const end = bodyEnd + closer.length
  if (!body.trim()) return {}
  if (opener === '$') {
    const after = text.slice(end, end + 3)
    const undecided = end + after.length === text.length && /^([a-z]{0,2}| )$/.test(after)
    return { end: isBetweenDollars(before, body, after) ? end : undefined, undecided }
  }
  if (opener === '$$' && /^[\s,/]*(or|and|to|-)?\s*$/.test(body)) return {}
  // Markdown escapes brackets in the same way, as in `\[1\]`.
  if (opener === '\\[' && (body.includes('](http') || !(/^\s|\+/.test(body) || TEX_SIGN.test(body)))) return {}
  return { end }
}

function endOfFence(text: string, from: number, fence: string): number {
  const closing = new RegExp(`\\n[ \\t>]*${fence}${fence[0]}*[ \\t]*(?=\\n|$)`, 'g')
  closing.lastIndex = from
  return closing.test(text) ? closing.lastIndex : text.length
}

/** A code span that is still being written reaches to the end of the text. */
function endOfCodeSpan(text: string, from: number, ticks: string, streaming: boolean): number {
  const closing = new RegExp(`(?<!\`)(${ticks})(?!\`)|\\n[ \\t>]*(?:\\n|[-*+|#] |\\d+[.)] |\`\`\`)`, 'g')
  closing.lastIndex = from
  const found = closing.exec(text)
  if (!found) return streaming ? text.length : from
  return found[1] ? closing.lastIndex : from
}

function mask(text: string, start: number, end: number): string {
  let source = text.slice(start, end)
  if (source.includes('\n') && /^[ \t]*>/.test(text.slice(text.lastIndexOf('\n', start) + 1, start)))
    source = source.replaceAll(/\n[ \t]*>[ \t>]*/g, '\n')
  return `\uFDD0${shift(source, 0, ASCII_SHIFT)}\uFDD1`
}

function sourceOf(masked: string): string {
  return shift(masked, ASCII_SHIFT, 0)
}

function shift(text: string, from: number, to: number): string {
  let shifted = ''
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index)
    shifted += String.fromCharCode(code >= from && code < from + 128 ? code - from + to : code)
  }
  return shifted
}

/** While `streaming`, it also leaves out an end that may yet turn into something else, so that nothing flips. */
export function maskFormulas(source: string, streaming = false): string {
  const text = source.replaceAll(/\r\n?/g, '\n')
  const marks = new RegExp(MARK)
  let masked = ''
  let copied = 0
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const { fence, ticks, opener } = mark.groups!
    if (fence) marks.lastIndex = endOfFence(text, marks.lastIndex, fence)
    if (ticks) marks.lastIndex = endOfCodeSpan(text, marks.lastIndex, ticks, streaming)
    if (!opener) continue
    const { end, undecided } = readFormula(text, mark.index, opener)
    if (streaming && undecided) return masked + text.slice(copied, mark.index)
    if (end === undefined) continue
    masked += text.slice(copied, mark.index) + mask(text, mark.index, end)
    copied = marks.lastIndex = end
  }
  masked += text.slice(copied)
  if (!streaming) return masked
  return masked.slice(0, -TAIL_CHARS) + masked.slice(-TAIL_CHARS).replace(UNFINISHED_MARKUP, '')
}

/** For a place where no formula is drawn, such as indented code or an address. */
export function unmaskFormulas(text: string): string {
  return text.replaceAll(MASKED, (_, masked: string) => sourceOf(masked))
}

/** A masked text as its words and its formulas, in order. */
export function splitFormulas(text: string): (string | Tex)[] {
  return text.split(MASKED).flatMap((part, index): (string | Tex)[] => {
    if (index % 2 === 0) return part ? [part] : []
    const source = sourceOf(part)
    const delimiter = /^(\$\$?|\\[([])?/.exec(source)![0]
    const tex = source.slice(delimiter.length, source.length - delimiter.length).trim()
    return [{ source, tex, display: delimiter !== '$' && delimiter !== '\\(' }]
  })
}
