// Joins the pieces of a page into phrases: text on one line with no wide gap in it. Sizes are in ems.
import { marked, type Run } from './marks.ts'
import type { Piece, Rule, Rules } from './pdf-page.ts'

const WORD_GAP = 0.12
const COLUMN_GAP = 0.9
const FIGURE_GAP = 0.5
const MAX_SCRIPT_CHARS = 24
/** What belongs to the text after it, however far off: a bullet or a currency sign. */
const LEADS_ON = /^[•●○■□▪◆◇➢✓·$€£¥￥\uF020-\uF0FF]$/

export type Phrase = Omit<Piece, 'struck'>

export function isFigure(text: string): boolean {
  return /^[-+−(]?[$€£¥￥]? ?\d[\d,.]*[%)]?$/.test(text)
}

export function phrasesOf(pieces: Piece[], { level, upright }: Rules): Phrase[] {
  const phrases: (Piece & { runs: Run[] })[] = []
  const strikes = strikesIn(pieces, { level, upright })
  const cut = withoutCopies(pieces)
    .flatMap((piece) => cutAtRules(piece, upright))
    .flatMap((piece) => withStrikes(piece, strikes))
  for (const piece of cut) {
    const last = phrases.at(-1)
    if (!last || !join(last, piece, upright))
      phrases.push({ ...piece, runs: [{ text: piece.text, struck: piece.struck }] })
  }
  return phrases.map(({ runs, ...phrase }) => ({ ...phrase, text: marked(runs).trim() }))
}

/** Text is sometimes made bold by being drawn twice. */
function withoutCopies(pieces: Piece[]): Piece[] {
  const last = new Map<string, Piece[]>()
  return pieces.filter((piece) => {
    const alike = last.get(piece.text) ?? []
    last.set(piece.text, [piece, ...alike.slice(0, 7)])
    return !alike.some(({ left, y }) => Math.hypot(left - piece.left, y - piece.y) < 0.12 * piece.size)
  })
}

/** Adds a piece to the phrase before it, if it belongs there. */
function join(phrase: Piece & { runs: Run[] }, piece: Piece, upright: Rule[]): boolean {
  if (phrase.isTurned || piece.isTurned) return false
  const em = Math.max(phrase.size, piece.size)
  const [gap, rise] = [(piece.left - phrase.right) / em, (phrase.y - piece.y) / em]
  // A subscript may stand under the power before it.
  if (gap < (phrase.runs.at(-1)!.script ? -2 : -0.7) || Math.abs(rise) > 0.7 || gap > 4) return false
  if (upright.some((rule) => rule.at > phrase.right - 1 && rule.at < piece.left + 1 && crosses(rule, piece)))
    return false
  const isSpacedName = /^(\p{sc=Han} )*\p{sc=Han}$/u.test(phrase.text) && /^\p{sc=Han}$/u.test(piece.text)
  const isFigures = /[\d%)]$/.test(phrase.text) && isFigure(piece.text)
  const widest =
    LEADS_ON.test(phrase.text) && (!/^[●○■□✓]/.test(phrase.text) || gap < 2)
      ? 4
      : isSpacedName
        ? 1.6
        : isFigures
          ? FIGURE_GAP
          : COLUMN_GAP
  if (gap > widest) return false
  const script = gap < 0.4 && piece.text.length <= MAX_SCRIPT_CHARS ? scriptOf(piece, phrase) : undefined
  const leading =
    !script && phrase.runs.length === 1 && phrase.text.length <= 3 && phrase.size < 0.87 * em
      ? scriptOf(phrase, piece)
      : undefined
  if (!script && !leading && Math.abs(rise) > 0.45) return false
  if (leading) phrase.runs[0]!.script = leading
  if (!script && piece.size > phrase.size) Object.assign(phrase, { y: piece.y, size: piece.size })
  const before = phrase.runs.at(-1)!
  const isSpaced =
    gap > (script && !before.script ? 0.22 : WORD_GAP) && !before.text.endsWith(' ') && !piece.text.startsWith(' ')
  const isChinese = gap < 0.4 && /[\u3000-\u9FFF\uFF00-\uFFEF]{2}/.test(phrase.text.slice(-1) + piece.text[0])
  const space = isSpaced && !isChinese ? ' ' : ''
  phrase.runs.push(
    { text: space, struck: before.struck && piece.struck, script: before.script === script ? script : undefined },
    { text: piece.text, script, struck: piece.struck },
  )
  phrase.text += space + piece.text
  phrase.right = Math.max(phrase.right, piece.right)
  return true
}

function scriptOf(piece: Piece, base: Piece): Run['script'] {
  const [share, rise] = [piece.size / base.size, (base.y - piece.y) / base.size]
  if (share < 0.4 || share > 1.02) return undefined
  if (share < 0.87) return rise > 0.18 ? '^' : rise < -0.07 ? '_' : undefined
  return /^[-+−]?[\p{L}\d]{1,3}$/u.test(piece.text) &&
    rise > 0.28 &&
    Math.abs(piece.left - base.right) < 0.15 * base.size
    ? '^'
    : undefined
}

function crosses({ from, to }: Rule, { y, size }: Piece): boolean {
  return from < y - 0.6 * size && to > y
}

/** About where each character starts, and the last ends. Only the width of the whole is known. */
function edgesOf({ text, left, right }: Piece): number[] {
  const edges = [0]
  for (const sign of text.split(''))
    edges.push(
      edges.at(-1)! +
        (sign > '\u2E7F' ? 1 : /[ .,:;'!|()ijlftI]/.test(sign) ? 0.29 : /[A-Zmw%]/.test(sign) ? 0.72 : 0.52),
    )
  return edges.map((edge) => left + ((right - left) * edge) / edges.at(-1)!)
}

function sliceOf(piece: Piece, edges: number[], start: number, end: number): Piece[] {
  const text = piece.text.slice(start, end)
  return text.trim() ? [{ ...piece, text, left: edges[start]!, right: edges[end]! }] : []
}

function nearest(edges: number[], indexes: number[], x: number): number | undefined {
  return indexes.toSorted((a, b) => Math.abs(edges[a]! - x) - Math.abs(edges[b]! - x))[0]
}

/** The texts of two narrow cells come as one, with a space where the rule is. */
function cutAtRules(piece: Piece, upright: Rule[]): Piece[] {
  const rule = upright.find((each) => each.at > piece.left + 1 && each.at < piece.right - 1 && crosses(each, piece))
  if (!rule) return [piece]
  const edges = edgesOf(piece)
  const space = nearest(
    edges,
    Array.from(piece.text.matchAll(/ /g), ({ index }) => index),
    rule.at,
  )
  if (space === undefined || Math.abs(edges[space]! - rule.at) > 1.5 * piece.size) return [piece]
  return [
    ...sliceOf(piece, edges, 0, space).map((part) => ({ ...part, right: Math.min(part.right, rule.at) })),
    ...sliceOf(piece, edges, space + 1, piece.text.length).flatMap((part) =>
      cutAtRules({ ...part, left: Math.max(part.left, rule.at) }, upright),
    ),
  ]
}

/** How far a rule runs through the middle of a piece. */
function lengthThrough({ at, from, to }: Rule, { left, right, y, size }: Piece): number {
  return at < y - 0.18 * size && at > y - 0.48 * size ? Math.max(Math.min(to, right) - Math.max(from, left), 0) : 0
}

/** The rules that run through text for most of their length, and are no part of a grid. */
function strikesIn(pieces: Piece[], { level, upright }: Rules): Rule[] {
  return level.filter((rule) => {
    const { at, from, to } = rule
    return (
      pieces.reduce((sum, piece) => sum + lengthThrough(rule, piece), 0) > 0.6 * (to - from) &&
      !upright.some((each) => each.at > from - 1 && each.at < to + 1 && each.from < at + 1 && each.to > at - 1)
    )
  })
}

function withStrikes(piece: Piece, strikes: Rule[]): Piece[] {
  const { text } = piece
  const [strike] = strikes
    .filter((rule) => lengthThrough(rule, piece) > Math.min(0.4 * piece.size, (piece.right - piece.left) / 2))
    .toSorted((a, b) => a.from - b.from)
  if (!strike) return [piece]
  const edges = edgesOf(piece)
  const isInWord = (index: number): boolean =>
    /^[\p{sc=Latin}\d]{2}$|^[\d,.]{2}$/u.test(text.slice(Math.max(index - 1, 0), index + 1)) && index > 0
  const bounds = edges.map((_, index) => index).filter((index) => !isInWord(index))
  const [start, end] = [nearest(edges, bounds, strike.from)!, nearest(edges, bounds, strike.to)!]
  if (start >= end) return [piece]
  return [
    ...sliceOf(piece, edges, 0, start),
    ...sliceOf({ ...piece, struck: true }, edges, start, end),
    ...sliceOf(piece, edges, end, text.length).flatMap((rest) =>
      withStrikes(
        rest,
        strikes.filter((rule) => rule !== strike),
      ),
    ),
  ]
}

/** From the top, each from the left. */
export function linesOf(phrases: Phrase[]): Phrase[][] {
  const lines: Phrase[][] = []
  for (const phrase of phrases.toSorted((a, b) => a.y - b.y)) {
    const first = lines.at(-1)?.[0]
    if (first && phrase.y - first.y < 0.45 * Math.min(first.size, phrase.size)) lines.at(-1)!.push(phrase)
    else lines.push([phrase])
  }
  return lines.map((line) => line.toSorted((a, b) => a.left - b.left))
}

/** In the order given, with a new line wherever the height changes. */
export function textOf(phrases: Phrase[]): string {
  return phrases
    .map(({ text, y, size }, index) => {
      const before = phrases[index - 1]
      return before ? (Math.abs(before.y - y) < 0.5 * Math.max(size, before.size) ? ' ' : '\n') + text : text
    })
    .join('')
}
